//! The plugin's hooks that learn who is writing, and in what kind of chat.

use napi::bindgen_prelude::*;
use napi_derive::napi;

use super::Clawbrief;
use super::task::{self, Answer};
use super::values::HostFacts;
use crate::turn::Arrival;

#[napi]
impl Clawbrief {
    /// A message has come in on `accountId`, or its run is beginning. Resolves once the kind of its
    /// chat is known.
    #[napi(catch_unwind, ts_return_type = "void | Promise<void>")]
    pub fn check_chat<'env>(
        &self,
        env: &'env Env,
        facts: HostFacts,
        account_id: Option<String>,
    ) -> Result<Answer<'env, ()>> {
        let setup = self.setup(&facts)?;
        let Some(arrival) = Arrival::note(&facts.into(), account_id.as_deref(), &setup.config)
        else {
            return Ok(Either::A(()));
        };
        let engine = self.engine.clone();
        task::write(env, move || engine.observer.check(&arrival, &setup.config))
    }

    /// As `heard`, on a channel that sends no `message:received`.
    #[napi(catch_unwind, ts_return_type = "void | Promise<void>")]
    pub fn heard_in_turn<'env>(
        &self,
        env: &'env Env,
        facts: HostFacts,
    ) -> Result<Answer<'env, ()>> {
        let (engine, request) = self.request(facts)?;
        task::write(env, move || engine.heard_in_turn(&request))
    }

    /// Someone sent `/brief`, for which the host sends no `message:received`.
    #[napi(catch_unwind, ts_return_type = "void | Promise<void>")]
    pub fn heard_command<'env>(
        &self,
        env: &'env Env,
        facts: HostFacts,
    ) -> Result<Answer<'env, ()>> {
        let (engine, request) = self.request(facts)?;
        task::write(env, move || engine.heard_command(&request))
    }

    /// `facts` have the host's word on whether the sender of a message is an owner.
    #[napi(catch_unwind)]
    pub fn note_standing(&self, facts: HostFacts) -> Result<()> {
        self.engine
            .note_standing(&*self.setup(&facts)?, &facts.into());
        Ok(())
    }

    /// What to say in place of a run that was briefed as an administrator's, if the host's last
    /// word on its sender is that they are none.
    #[napi(catch_unwind)]
    pub fn confirm_standing(&self, run_id: String, sender_is_owner: bool) -> Option<&'static str> {
        self.engine.confirm_standing(&run_id, sender_is_owner)
    }
}
