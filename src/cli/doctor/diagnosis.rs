//! The doctor's report: the checks that passed, and each finding with its fix.

use std::fmt::Display;

use serde::Serialize;

use super::fix::Fix;
use crate::cli::report::CommandReport;
use crate::cli::searched_folder::SearchedFolder;
use crate::cli::shell::as_typed;
use crate::cli::terminal::{Page, Style, counted};
use crate::host::Openness;
use crate::recall::Coverage;
use crate::util::command_name;

#[derive(Default, Serialize)]
pub struct Diagnosis {
    ok: bool,
    findings: Vec<Finding>,
    /// The checks that found nothing.
    passed: Vec<&'static str>,
    /// The folders of notes.
    searched: Vec<SearchedFolder>,
    /// How many notes have vectors, if there is a model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) vectors: Option<Coverage>,
    /// Whether no person has a profile.
    #[serde(skip)]
    pub(super) has_nobody: bool,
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

impl Diagnosis {
    pub fn messages(&mut self) -> impl Iterator<Item = &mut String> {
        self.findings.iter_mut().map(|finding| &mut finding.message)
    }

    pub(super) fn check(&mut self, name: &'static str, check: impl FnOnce(&mut Self)) {
        let before = self.findings.len();
        self.check = name;
        check(self);
        if self.findings.len() == before {
            self.passed.push(name);
        }
    }

    pub(super) fn problem(&mut self, message: impl Display, fix: Fix) {
        self.add(Finding {
            check: self.check,
            problem: true,
            message: message.to_string(),
            fix,
        });
    }

    pub(super) fn note(&mut self, message: impl Display, fix: Fix) {
        self.add(Finding {
            check: self.check,
            problem: false,
            message: message.to_string(),
            fix,
        });
    }

    pub(super) fn searched(&mut self, folder: SearchedFolder) {
        if !self.searched.contains(&folder) {
            self.searched.push(folder);
        }
    }

    /// A problem where others reach the agent, and a note where they may have been paired.
    pub(super) fn risk(&mut self, reach: Openness, message: impl Display, fix: Fix) {
        match reach {
            Openness::OwnersOnly => {}
            Openness::Paired => self.note(message, fix),
            Openness::Others => self.problem(message, fix),
        }
    }

    /// Call it after the last check. It words each fix as it must be typed here.
    pub(super) fn finish(&mut self) {
        for finding in &mut self.findings {
            finding.fix.fix = as_typed(&finding.fix.fix);
            finding.message = command_name::respell(&finding.message).into_owned();
        }
        self.ok = self.is_fine();
    }

    /// Agents can share a workspace, and so a finding.
    fn add(&mut self, finding: Finding) {
        if !self.findings.contains(&finding) {
            self.findings.push(finding);
        }
    }
}

impl CommandReport for Diagnosis {
    fn show(&self, page: &mut Page) {
        if !self.passed.is_empty() {
            page.labelled(Style::Green, "ok       ", self.passed.join(", "));
        }
        for folder in &self.searched {
            page.labelled(Style::Faint, "searches ", folder);
        }
        if let Some(coverage) = &self.vectors {
            page.labelled(Style::Faint, "vectors  ", coverage);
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
        let problems = self.findings.iter().filter(|finding| finding.problem);
        match problems.count() {
            0 if self.has_nobody => {
                page.heading("Nobody is set up yet.");
                page.line("Run `clawbrief setup` next.");
            }
            0 => page.heading("No problem found."),
            count => page.heading(format_args!("{}.", counted(count, "problem"))),
        }
    }

    fn is_fine(&self) -> bool {
        !self.findings.iter().any(|finding| finding.problem)
    }
}
