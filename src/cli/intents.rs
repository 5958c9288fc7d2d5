//! `clawbrief intents`: what is waiting, sent, failed or in doubt.

use clap::Subcommand;
use serde::Serialize;

use super::intents_test::{self, TestReport};
use super::invocation::Invocation;
use super::names;
use super::report::{CommandReport, Failure};
use super::terminal::{self, Page, Style, counted};
use crate::engine::Setup;
use crate::identity::{Identity, Kind};
use crate::intents::Status;
use crate::intents::admin::{Declined, IntentSummary, Party};
use crate::profiles::directory::Directory;
use crate::util::text;
use crate::util::time::Clock;

const EXAMPLES: &str = r#"Examples:
  clawbrief intents list --status failed
  clawbrief intents test doorbell '{"event": "parcel"}'
  clawbrief intents retry i3f2a9c1e07b4"#;

/// See what is waiting, sent, failed or in doubt; cancel it, or send it again
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct IntentsArgs {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// List the intents, archived ones too
    List {
        /// Only those with this status
        #[arg(long, value_parser = Status::ALL.map(Status::name))]
        status: Option<String>,
    },
    /// Show one intent in full
    Show { id: String },
    /// Show which conditions an event would meet. Nothing is sent
    Test {
        /// The event's type, such as a source's name
        #[arg(value_name = "TYPE")]
        kind: String,
        /// The event's data
        #[arg(id = "data", value_name = "JSON")]
        data: String,
    },
    /// Cancel an intent, or dismiss its failure
    Cancel { id: String },
    /// Have the gateway send a failed or doubtful notification again
    Retry { id: String },
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum IntentsReport {
    List {
        intents: Vec<IntentSummary>,
        errors: Vec<String>,
        /// With those that `--status` and `--agent` leave out.
        #[serde(skip)]
        total: usize,
    },
    Shown(IntentSummary),
    Changed(IntentSummary),
    Tested(TestReport),
}

pub fn run(
    invocation: &Invocation,
    IntentsArgs { action }: IntentsArgs,
) -> Result<IntentsReport, Failure> {
    let setup = invocation.setup()?;
    let clock = Clock::system();
    invocation.agents(&setup)?;
    let review = invocation.engine.intent_admin(&setup, &clock);
    let directory = names::directory(invocation)?;
    let named = |intent| with_names(intent, &directory);
    let result = match action {
        Action::List { status } => {
            let mut intents = review.list();
            let total = intents.len();
            if let Some(status) = status {
                intents.retain(|intent| intent.status.name() == status);
            }
            if let Some(agent) = &invocation.agent {
                intents.retain(|intent| acts_for(&setup, agent, &intent.notify_agent));
            }
            Ok(IntentsReport::List {
                intents: intents.into_iter().map(named).collect(),
                errors: review.errors().iter().map(ToString::to_string).collect(),
                total,
            })
        }
        Action::Show { id } => {
            let missing = || {
                review
                    .errors()
                    .into_iter()
                    .next()
                    .map_or(Declined::NotFound(id.clone()), Declined::Disk)
            };
            review
                .find(&id)
                .map(named)
                .map(IntentsReport::Shown)
                .ok_or_else(missing)
        }
        Action::Test { kind, data } => Ok(IntentsReport::Tested(intents_test::run(
            invocation, &kind, &data,
        )?)),
        Action::Cancel { id } => review.cancel(&id).map(named).map(IntentsReport::Changed),
        Action::Retry { id } => review.retry(&id).map(named).map(IntentsReport::Changed),
    };
    result.map_err(|declined| Failure::Failed(declined.to_string()))
}

/// Names those whom the record has only an id for.
pub fn with_names(mut intent: IntentSummary, directory: &Directory) -> IntentSummary {
    let parties = intent.maker.iter_mut().chain(&mut intent.addressee);
    for party in parties.filter(|party| party.name.is_none()) {
        let id = party.id.strip_prefix("room ").unwrap_or(&party.id);
        let named = |kind| directory.with_id(kind, &Identity::parse(kind, id).ok()?);
        let entry = named(Kind::Person).or_else(|| named(Kind::Room));
        party.name = entry.map(|entry| entry.name_or_id().to_owned());
    }
    intent
}

pub fn acts_for(setup: &Setup, agent: &str, name: &str) -> bool {
    let Some(agent) = setup.intents.agent(agent) else {
        return false;
    };
    agent
        .acts_for
        .iter()
        .any(|own| own.eq_ignore_ascii_case(name))
}

/// What became of an intent, in a word or two.
pub fn state(intent: &IntentSummary) -> &'static str {
    match intent.status {
        _ if intent.doubtful => "in doubt",
        _ if intent.past_failure => "never sent",
        status => status.name(),
    }
}

/// Its maker, its addressee and, while it waits, its end.
fn parties_and_end(intent: &IntentSummary) -> String {
    let named = |party: &Party| text::snippet(party.name.as_ref().unwrap_or(&party.id), 100);
    let maker = intent.maker.as_ref().map_or("an owner".to_owned(), named);
    let addressee = match &intent.addressee {
        Some(party) => named(party),
        None if intent.notifies => "nobody yet".to_owned(),
        None => format!("the agent {}", text::one_line(&intent.notify_agent)),
    };
    let end = match (intent.status, intent.expires_at) {
        (Status::Pending | Status::Expired, Some(end)) => {
            format!(", until {}", Clock::system().show(end))
        }
        (Status::Pending, None) => ", with no end".to_owned(),
        _ => String::new(),
    };
    format!("by {maker}, for {addressee}{end}")
}

fn line(page: &mut Page, intent: &IntentSummary) {
    let style = match &intent.last_error {
        Some(_) => Style::Red,
        None if intent.status.is_closed() => Style::Faint,
        None => Style::Green,
    };
    let id = text::one_line(&intent.id);
    let description = text::snippet(&intent.description, 100);
    page.labelled(
        style,
        format_args!("{:11}", state(intent)),
        format_args!("{id}  {description}"),
    );
    page.line(format_args!("{:11}{}", "", parties_and_end(intent)));
    if let Some(why) = intent.cannot_fire {
        page.line(format_args!("{:11}it cannot fire, because {why}", ""));
    }
    let no_route = intent
        .no_route
        .as_ref()
        .filter(|_| !intent.status.is_closed());
    if let Some(why) = intent.last_error.as_ref().or(no_route) {
        page.line(format_args!("{:11}{}", "", text::one_line(why)));
    }
}

impl CommandReport for IntentsReport {
    fn show(&self, page: &mut Page) {
        match self {
            Self::List {
                intents,
                errors,
                total,
            } => {
                intents.iter().for_each(|intent| line(page, intent));
                if intents.is_empty() && errors.is_empty() {
                    page.line(match total {
                        0 => "There are no intents.".to_owned(),
                        _ => format!("None matches, of {}.", counted(*total, "intent")),
                    });
                }
                page.list("Cannot be read", errors);
            }
            Self::Shown(intent) => {
                line(page, intent);
                page.list(
                    "Goes to",
                    intent
                        .route
                        .iter()
                        .map(|route| format!("{}:{}", route.channel, route.target)),
                );
                page.list("Message", &intent.message);
                page.heading("Record");
                page.line(terminal::json(&intent.record).trim_end());
            }
            Self::Changed(intent) => line(page, intent),
            Self::Tested(report) => report.show(page),
        }
    }

    fn is_fine(&self) -> bool {
        !matches!(self, Self::List { errors, .. } if !errors.is_empty())
    }
}
