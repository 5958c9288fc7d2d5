//! The `profile-injector` hook, and its two npm scripts.

use std::path::Path;

use napi::bindgen_prelude::*;
use napi_derive::napi;

use super::task::{self, Answer};
use super::values::{BootstrapFile, HostFacts, PresentFile};
use super::{Clawbrief, failure};
use crate::identity::Kind;
use crate::profiles::{Present, audit, benchmark};

#[napi]
impl Clawbrief {
    /// The files to append to `bootstrapFiles`, which already holds `present`.
    #[napi(
        catch_unwind,
        ts_return_type = "Array<BootstrapFile> | Promise<Array<BootstrapFile>>"
    )]
    pub fn profile_files<'env>(
        &self,
        env: &'env Env,
        facts: HostFacts,
        present: Vec<PresentFile>,
    ) -> Result<Answer<'env, Vec<BootstrapFile>>> {
        let (engine, request) = self.request(facts)?;
        let present: Vec<Present> = present.into_iter().map(Into::into).collect();
        task::read(env, move || {
            Ok(BootstrapFile::all(
                &engine.profile_files(&request, &present)?,
            ))
        })
    }

    /// Someone wrote. Resolves once their roster entry, and any new profile, is on disk.
    #[napi(catch_unwind, ts_return_type = "void | Promise<void>")]
    pub fn heard<'env>(&self, env: &'env Env, facts: HostFacts) -> Result<Answer<'env, ()>> {
        let (engine, request) = self.request(facts)?;
        task::write(env, move || engine.heard(&request))
    }
}

/// The audit of a contacts folder, as JSON.
#[napi(catch_unwind)]
pub fn audit_json(folder: String) -> Result<String> {
    let folder = Path::new(&folder);
    let audit = audit::audit(folder, audit::likely_workspace(folder), Kind::Person, true)
        .map_err(failure)?;
    serde_json::to_string_pretty(&audit).map_err(failure)
}

/// The index's timings on a contacts folder, as JSON.
#[napi(catch_unwind)]
pub fn benchmark_json(folder: String, runs: u32) -> Result<String> {
    serde_json::to_string_pretty(
        &benchmark::benchmark(Path::new(&folder), runs as usize).map_err(failure)?,
    )
    .map_err(failure)
}
