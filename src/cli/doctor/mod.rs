//! `clawbrief doctor`: everything that would make clawbrief fail silently, each with its fix.

mod files;
mod host;
mod installation;
mod stores;

use std::fmt::Display;

use serde::Serialize;

use super::page::{Page, Style};
use super::{Context, Failure, Program, Report};
use crate::config::Places;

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
    Fix { fix: line.to_string(), runnable: true }
}

fn by_hand(step: impl Display) -> Fix {
    Fix { fix: step.to_string(), runnable: false }
}

fn set(setting: &str, value: impl Display) -> Fix {
    command(format_args!("openclaw config set {} {}", quoted(setting), quoted(value)))
}

/// One word for a POSIX shell.
pub fn quoted(word: impl Display) -> String {
    let word = word.to_string();
    shlex::try_quote(&word).map_or_else(|_| format!("{word:?}"), Into::into)
}

/// `fix` as it must be typed here, where `clawbrief` may not be on the PATH and a profile may be selected.
pub fn as_typed(fix: &str, program: &Program) -> String {
    match (fix.split_once(' '), Places::profile()) {
        (Some(("openclaw", rest)), Some(profile)) => format!("openclaw --profile {} {rest}", quoted(profile)),
        (Some(("clawbrief", rest)), profile) => {
            let profile = profile.map(|name| format!("OPENCLAW_PROFILE={} ", quoted(name))).unwrap_or_default();
            let script = || format!("node {}", quoted(program.package.join("bin").join("clawbrief.js").display()));
            format!("{profile}{} {rest}", crate::disk::program("clawbrief").map_or_else(script, |_| "clawbrief".into()))
        }
        _ => fix.to_owned(),
    }
}

pub fn run(context: &Context) -> Result<Diagnosis, Failure> {
    let mut report = Diagnosis::default();
    let setup = match context.engine.setup(None) {
        Ok(setup) => setup,
        Err(error) => {
            report.check("config", |report| {
                report.problem(&error, by_hand(format_args!("correct {}", error.path.display())))
            });
            return Ok(report);
        }
    };
    let (config, requests) = (&setup.config, context.requests()?);
    let workspaces: Vec<_> = requests.iter().map(|request| request.turn.workspace.clone()).collect();
    let copies = crate::install::discovery::copies(config);
    context.engine.reading_intents(&setup, || {
        report.check("addon", |report| installation::addon(report, &context.program, &copies));
        report.check("copies", |report| installation::shadows(report, config, &copies));
        report.check("hooks", |report| installation::hooks(report, config, &copies));
        report.check("plugin", |report| installation::plugin(report, config, &copies));
        report.check("owner", |report| host::owner(report, config));
        report.check("settings", |report| host::settings(report, &setup, &workspaces));
        report.check("transcripts", |report| host::transcripts(report, &context.engine, &setup, &workspaces[0]));
        report.check("folders", |report| files::folders(report, &setup, &workspaces));
        report.check("profiles", |report| files::profiles(report, &setup, &workspaces));
        report.check("vault", |report| {
            requests.iter().for_each(|request| stores::vault(report, &context.engine, request))
        });
    });
    report.check("intents", |report| stores::intents(report, &context.engine, &requests[0]));
    report.findings.iter_mut().for_each(|finding| finding.fix.fix = as_typed(&finding.fix.fix, &context.program));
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
        self.add(Finding { check: self.check, problem: true, message: message.to_string(), fix });
    }

    fn note(&mut self, message: impl Display, fix: Fix) {
        self.add(Finding { check: self.check, problem: false, message: message.to_string(), fix });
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
            let (style, label) = if finding.problem { (Style::Red, "problem  ") } else { (Style::Yellow, "note     ") };
            page.labelled(style, label, &finding.message);
            page.labelled(Style::Faint, "    fix  ", &finding.fix.fix);
        }
        match self.findings.iter().filter(|finding| finding.problem).count() {
            0 => page.heading("No problem found."),
            1 => page.heading("1 problem."),
            count => page.heading(format_args!("{count} problems.")),
        }
    }

    fn is_fine(&self) -> bool {
        !self.findings.iter().any(|finding| finding.problem)
    }
}
