//! What the plugin asks about people's facts, besides its tools and `/brief`.

use napi::bindgen_prelude::*;
use napi_derive::napi;

use super::Clawbrief;
use super::task::{self, Answer};
use super::values::HostFacts;

#[napi]
impl Clawbrief {
    /// Whether the conversation that `facts` name may hold somebody's private facts.
    #[napi(catch_unwind, ts_return_type = "boolean | Promise<boolean>")]
    pub fn is_private_chat<'env>(
        &self,
        env: &'env Env,
        facts: HostFacts,
    ) -> Result<Answer<'env, bool>> {
        let (engine, request) = self.request(facts)?;
        task::read(env, move || engine.is_private_chat(&request))
    }
}
