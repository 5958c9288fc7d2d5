//! `clawbrief doctor`: everything that would make clawbrief fail silently, each with its fix.

mod bypasses;
mod files;
mod host;
mod installation;
mod stores;
mod transcripts;

use std::fmt::Display;

use serde::Serialize;

use super::shell::{as_typed, quoted};
use super::terminal::{Page, Style, counted};
use super::{Failure, Invocation, Report};
use crate::host::{Config, Openness};
use crate::identity::Identity;

const ENTRY: &str = "plugins.entries.intent-context";
const INSTALL: &str = "clawbrief install";

/// Check the installation, the settings and the files, and say how to fix each problem
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  clawbrief doctor\n  openclaw brief doctor --json")]
pub struct Args;

#[derive(Default, Serialize)]
pub struct Diagnosis {
    ok: bool,
    findings: Vec<Finding>,
    /// The checks that found nothing.
    passed: Vec<&'static str>,
    #[serde(skip)]
    check: &'static str,
}

#[derive(Serialize, PartialEq)]
struct Finding {
    check: &'static str,
    /// False for a note, which may be just what the operator wants.
    problem: bool,
    message: String,
    #[serde(flatten)]
    fix: Fix,
}

#[derive(Serialize, PartialEq)]
struct Fix {
    fix: String,
    /// Whether `fix` is a shell command that works as it stands.
    runnable: bool,
}

fn command(line: impl Display) -> Fix {
    Fix {
        fix: line.to_string(),
        runnable: true,
    }
}

fn by_hand(step: impl Display) -> Fix {
    Fix {
        fix: step.to_string(),
        runnable: false,
    }
}

fn set(setting: &str, value: impl Display) -> Fix {
    command(format_args!(
        "openclaw config set {} {}",
        quoted(setting),
        quoted(value)
    ))
}

fn unset(setting: &str) -> Fix {
    command(format_args!("openclaw config unset {}", quoted(setting)))
}

impl Fix {
    fn then(self, line: &str) -> Self {
        command(format_args!("{} && {line}", self.fix))
    }

    /// The host pauses `memory_search` when a setting changes what it indexes.
    fn then_reindex(self, config: &Config) -> Self {
        if config.has_memory_core() {
            self.then("openclaw memory index")
        } else {
            self
        }
    }
}

/// Whether the guard keeps an owner's things from other people, as far as the config shows.
fn guards_owners(config: &Config) -> bool {
    config.household.has_owner() && config.plugin_may_brief() && config.guard_is_on()
}

pub fn run(invocation: &Invocation) -> Result<Diagnosis, Failure> {
    let mut report = Diagnosis::default();
    let setup = match invocation.engine.setup(None) {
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
    let copies = crate::host::discovery::copies(config);
    let profile_admin = invocation.engine.profile_admin(&setup, &workspaces[0]);
    let profile_of = |person: &Identity| profile_admin.files_of(person);
    invocation.engine.reading_intents(&setup, || {
        report.check("addon", |report| {
            installation::addon(report, &invocation.program, &copies)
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
        report.check("owner", |report| host::owner(report, config));
        report.check("settings", |report| {
            host::settings(report, &setup, &workspaces)
        });
        report.check("transcripts", |report| {
            transcripts::check(report, config, &profile_of)
        });
        report.check("bypasses", |report| bypasses::check(report, config));
        report.check("folders", |report| {
            files::folders(report, &setup, &workspaces)
        });
        report.check("profiles", |report| {
            files::profiles(report, &setup, &workspaces)
        });
        report.check("vault", |report| {
            requests
                .iter()
                .for_each(|request| stores::vault(report, &invocation.engine, request))
        });
    });
    report.check("intents", |report| {
        stores::intents(report, &invocation.engine, &requests[0])
    });
    report
        .findings
        .iter_mut()
        .for_each(|finding| finding.fix.fix = as_typed(&finding.fix.fix, &invocation.program));
    report.ok = report.is_fine();
    Ok(report)
}

impl Diagnosis {
    fn check(&mut self, name: &'static str, check: impl FnOnce(&mut Self)) {
        let before = self.findings.len();
        self.check = name;
        check(self);
        if self.findings.len() == before {
            self.passed.push(name);
        }
    }

    fn problem(&mut self, message: impl Display, fix: Fix) {
        self.add(Finding {
            check: self.check,
            problem: true,
            message: message.to_string(),
            fix,
        });
    }

    fn note(&mut self, message: impl Display, fix: Fix) {
        self.add(Finding {
            check: self.check,
            problem: false,
            message: message.to_string(),
            fix,
        });
    }

    /// A problem where others reach the agent, and a note where they may have been paired.
    fn risk(&mut self, reach: Openness, message: impl Display, fix: Fix) {
        match reach {
            Openness::OwnersOnly => {}
            Openness::Paired => self.note(message, fix),
            Openness::Others => self.problem(message, fix),
        }
    }

    /// Agents can share a workspace, and so a finding.
    fn add(&mut self, finding: Finding) {
        if !self.findings.contains(&finding) {
            self.findings.push(finding);
        }
    }
}

impl Report for Diagnosis {
    fn show(&self, page: &mut Page) {
        if !self.passed.is_empty() {
            page.labelled(Style::Green, "ok       ", self.passed.join(", "));
        }
        for finding in &self.findings {
            let (style, label) = if finding.problem {
                (Style::Red, "problem  ")
            } else {
                (Style::Yellow, "note     ")
            };
            page.labelled(style, label, &finding.message);
            page.labelled(Style::Faint, "    fix  ", &finding.fix.fix);
        }
        match self
            .findings
            .iter()
            .filter(|finding| finding.problem)
            .count()
        {
            0 => page.heading("No problem found."),
            count => page.heading(format_args!("{}.", counted(count, "problem"))),
        }
    }

    fn is_fine(&self) -> bool {
        !self.findings.iter().any(|finding| finding.problem)
    }
}
