//! `clawbrief doctor`: everything that would make clawbrief fail silently, each with its fix.
//!
//! `run` lists the checks. They stand in `installation`, `owners`, `settings`, `tools`,
//! `transcripts`, `bypasses`, `runtimes`, `files`, `people`, `notes`, `model`, `sources` and
//! `stores`, and each adds to one `Diagnosis`.

mod bypasses;
mod diagnosis;
mod files;
mod fix;
mod installation;
mod model;
mod notes;
mod owners;
mod people;
mod runtimes;
mod settings;
mod sources;
mod stores;
mod tools;
mod transcripts;
mod vectors;

pub use self::diagnosis::Diagnosis;
use self::fix::by_hand;
use super::invocation::Invocation;
use super::report::Failure;
use crate::host::discovery;
use crate::identity::Identity;

/// Check the installation, the settings and the files, and say how to fix each problem
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  clawbrief doctor\n  clawbrief doctor --json")]
pub struct DoctorArgs;

pub fn run(invocation: &Invocation) -> Result<Diagnosis, Failure> {
    let mut report = Diagnosis::default();
    let setup = match invocation.read_setup() {
        Ok(setup) => setup,
        Err(error) => {
            report.check("config", |report| {
                report.problem(
                    &error,
                    by_hand(format_args!("correct {}", error.path.display())),
                )
            });
            return Ok(report);
        }
    };
    let config = &setup.config;
    let requests = invocation.requests()?;
    let workspaces: Vec<_> = requests
        .iter()
        .map(|request| request.turn.workspace.clone())
        .collect();
    let copies = discovery::copies(config);
    let profile_admin = invocation.engine.profile_admin(&setup, &workspaces[0]);
    let profile_of = |person: &Identity| profile_admin.files_of(person);
    report.check("version", |report| {
        installation::host_version(report, invocation, config)
    });
    report.check("addon", |report| {
        // A gateway that answers has loaded it.
        if invocation.gateway.is_none() {
            installation::addon(report, &invocation.program, &copies);
        }
    });
    report.check("copies", |report| {
        installation::shadows(report, config, &copies)
    });
    report.check("hooks", |report| {
        installation::hooks(report, config, &copies)
    });
    report.check("plugin", |report| {
        installation::plugin(report, config, &copies)
    });
    report.check("owner", |report| owners::check(report, config));
    report.check("settings", |report| {
        settings::check(report, &setup, &workspaces)
    });
    report.check("tools", |report| tools::check(report, config));
    report.check("transcripts", |report| {
        transcripts::check(report, config, &profile_of);
        owners::groups(report, config);
    });
    report.check("bypasses", |report| bypasses::check(report, config));
    report.check(runtimes::name(config), |report| {
        runtimes::check(report, config)
    });
    report.check("folders", |report| {
        files::folders(report, &setup, &workspaces)
    });
    report.check("profiles", |report| {
        files::profiles(report, &setup, &workspaces)
    });
    report.check("people", |report| {
        people::check(report, &invocation.engine, &setup, &workspaces)
    });
    report.check("vault", |report| {
        requests
            .iter()
            .for_each(|request| stores::vault(report, &invocation.engine, request))
    });
    report.check("notes", |report| {
        for request in &requests {
            notes::check(report, &invocation.engine, request);
        }
    });
    if setup.recall.max_results > 0 {
        report.check("model", |report| model::check(report, &setup));
    }
    report.check("facts", |report| {
        stores::facts(report, &setup.config.places)
    });
    report.check("intents", |report| {
        stores::intents(report, &invocation.engine, &requests[0])
    });
    sources::check(&mut report, &invocation.engine, &setup);
    if vectors::are_in_use(&setup) {
        report.check("vectors", |report| {
            vectors::check(report, &invocation.engine, &requests)
        });
    }
    report.finish();
    Ok(report)
}
