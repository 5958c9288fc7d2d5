//! `clawbrief sources`: the outside systems that may post events, and their secrets.

use clap::Subcommand;
use jiff::Timestamp;
use serde::Serialize;

use super::invocation::Invocation;
use super::names;
use super::report::{CommandReport, Failure};
use super::terminal::{Page, Style, joined};
use crate::disk;
use crate::host::{Config, listener};
use crate::intents::sources::{Fields, Source, SourceError, SourceStore};
use crate::util::secret::Secret;
use crate::util::time::Clock;

const EXAMPLES: &str = "\
Examples:
  clawbrief sources add doorbell --audience family
  clawbrief sources list
  clawbrief sources rotate doorbell";

/// Let a sensor or a service post events, with a secret that can do nothing else
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct SourcesArgs {
    #[command(subcommand)]
    pub action: Action,
}

#[derive(Subcommand)]
pub enum Action {
    /// Make a source, and print its URL and its secret
    Add {
        /// It is also the type of its events
        name: String,
        /// Who may use it besides the owners: circles, people, rooms, or all
        #[arg(long, value_name = "WHO", value_delimiter = ',', num_args = 1..)]
        audience: Vec<String>,
        /// What its events mean, for the agent
        #[arg(long, value_name = "TEXT")]
        description: Option<String>,
    },
    /// List the sources, with the fields of their recent events
    List,
    /// Change who may use a source besides the owners
    Share {
        name: String,
        /// Circles, people, rooms, or all. With none, it is the owners' alone
        #[arg(value_name = "WHO", value_delimiter = ',')]
        audience: Vec<String>,
    },
    /// Give a source a new secret. The old one stops working at once
    Rotate { name: String },
    /// Remove a source and its recent events
    Remove { name: String },
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum SourcesReport {
    List {
        sources: Vec<ShownSource>,
    },
    WithSecret {
        #[serde(flatten)]
        source: ShownSource,
        secret: Secret,
        /// Whether other machines cannot reach the gateway.
        #[serde(rename = "loopbackOnly")]
        is_loopback_only: bool,
    },
    Shared(ShownSource),
    Removed {
        removed: String,
        /// How many intents still wait for its type.
        waiting: usize,
    },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ShownSource {
    name: String,
    url: String,
    path: String,
    description: String,
    audience: Vec<String>,
    last_event_at: Option<Timestamp>,
    fields: Fields,
}

pub fn run(invocation: &Invocation, args: SourcesArgs) -> Result<SourcesReport, Failure> {
    let setup = invocation.setup()?;
    let config = &setup.config;
    let circles = &config.sharing.circles;
    let open = invocation.engine.intents.open(&setup.intents);
    let store = &open.store.sources;
    let shown = |source: &Source| ShownSource::new(source, store, config);
    let with_secret = |(source, secret)| {
        Ok(SourcesReport::WithSecret {
            source: shown(&source)?,
            secret,
            is_loopback_only: listener::is_loopback_only(config),
        })
    };
    match args.action {
        Action::Add {
            name,
            audience,
            description,
        } => {
            let description = description.unwrap_or_default();
            let audience = names::audience(invocation, &audience)?;
            let now = Clock::system().now;
            with_secret(store.add(&name, &description, &audience, circles, now)?)
        }
        Action::List => {
            let sources = store.read()?.iter().map(shown).collect::<Result<_, _>>()?;
            Ok(SourcesReport::List { sources })
        }
        Action::Share { name, audience } => {
            let audience = names::audience(invocation, &audience)?;
            let source = store.share(&name, &audience, circles)?;
            Ok(SourcesReport::Shared(shown(&source)?))
        }
        Action::Rotate { name } => with_secret(store.rotate(&name)?),
        Action::Remove { name } => {
            let removed = store.remove(&name)?.name;
            let clock = Clock::system();
            let intents = invocation.engine.intent_admin(&setup, &clock);
            let waiting = intents.waiting_for(&removed).len();
            Ok(SourcesReport::Removed { removed, waiting })
        }
    }
}

impl From<SourceError> for Failure {
    fn from(error: SourceError) -> Self {
        match error {
            SourceError::BadName
            | SourceError::LongDescription
            | SourceError::LongAudience
            | SourceError::UnknownAudience(_) => Self::Usage(error.to_string()),
            _ => Self::Failed(error.to_string()),
        }
    }
}

impl ShownSource {
    fn new(source: &Source, store: &SourceStore, config: &Config) -> disk::Result<Self> {
        let recent = store.recent_events(source)?;
        Ok(Self {
            name: source.name.clone(),
            url: listener::local_url(config, &source.path()),
            path: source.path(),
            description: source.description.clone(),
            audience: source.audience.clone(),
            last_event_at: recent.last_at,
            fields: recent.fields,
        })
    }

    fn show(&self, page: &mut Page) {
        page.heading(&self.name);
        if !self.description.is_empty() {
            row(page, "about", &self.description);
        }
        row(page, "url", &self.url);
        let audience = self.audience.iter().map(String::as_str);
        row(
            page,
            "used by",
            &joined(["owners"].into_iter().chain(audience)),
        );
    }

    fn show_events(&self, page: &mut Page) {
        let last = self.last_event_at.map(|at| Clock::system().show(at));
        row(page, "last event", last.as_deref().unwrap_or("none yet"));
        for (path, examples) in self.fields.iter() {
            row(page, "field", &format!("{path}: {}", joined(examples)));
        }
    }
}

fn row(page: &mut Page, label: &str, value: &str) {
    page.labelled(Style::Faint, format_args!("  {label:12}"), value);
}

impl CommandReport for SourcesReport {
    fn show(&self, page: &mut Page) {
        match self {
            Self::List { sources } if sources.is_empty() => {
                page.line("There are no sources; `clawbrief sources add <name>` makes one.");
            }
            Self::List { sources } => {
                for source in sources {
                    source.show(page);
                    source.show_events(page);
                }
            }
            Self::WithSecret {
                source,
                secret,
                is_loopback_only,
            } => {
                source.show(page);
                row(page, "secret", secret.expose());
                page.line("");
                page.line(
                    "The secret is shown only now. POST each event as JSON or as a form, with the",
                );
                page.line("header `Authorization: Bearer <secret>`, or with `?secret=<secret>` after the URL.");
                if *is_loopback_only {
                    page.line("Outside a container the gateway listens on this machine only, so another device needs a proxy.");
                }
            }
            Self::Shared(source) => source.show(page),
            Self::Removed { removed, waiting } => {
                page.line(format_args!(
                    "Removed {removed}. Its secret no longer works."
                ));
                if *waiting > 0 {
                    page.line(format_args!(
                        "Intents that still wait for it: {waiting}. `clawbrief intents list` shows them."
                    ));
                }
            }
        }
    }
}
