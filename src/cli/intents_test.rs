//! `clawbrief intents test`: what an event would do. It changes and sends nothing.

use serde::Serialize;

use super::invocation::Invocation;
use super::report::{CommandReport, Failure};
use super::terminal::{Page, Style, joined};
use crate::intents::conditions::ConditionResult;
use crate::intents::events::{Events, IntentTest};
use crate::intents::sources::body;
use crate::util::text;
use crate::util::time::Clock;

#[derive(Serialize)]
pub struct TestReport {
    #[serde(rename = "type")]
    kind: String,
    pub intents: Vec<IntentTest>,
}

pub fn run(invocation: &Invocation, kind: &str, json: &str) -> Result<TestReport, Failure> {
    let data = body::from_json(json).map_err(|why| Failure::Usage(why.to_string()))?;
    let kind = kind.trim().to_lowercase();
    let setup = invocation.setup()?;
    let clock = Clock::system();
    let open = invocation.engine.intents.open(&setup.intents);
    let events = Events::new(&open.notifier, &setup.intents, &setup.config, &clock);
    let intents = events.test(&kind, &data)?;
    Ok(TestReport { kind, intents })
}

fn show_intent(page: &mut Page, intent: &IntentTest) {
    let (style, verdict) = if intent.fires {
        (Style::Green, "fires")
    } else {
        (Style::Faint, "waits")
    };
    let id = text::one_line(&intent.id);
    let description = text::snippet(&intent.description, 100);
    page.labelled(
        style,
        format_args!("{verdict:7}"),
        format_args!("{id}  {description}"),
    );
    for condition in &intent.conditions {
        show_condition(page, condition);
    }
    if let Some(reason) = &intent.reason {
        page.labelled(Style::Red, "       but    ", reason);
    }
    if let Some(message) = &intent.message {
        page.labelled(Style::Faint, "       says   ", text::one_line(message));
    }
}

fn show_condition(page: &mut Page, condition: &ConditionResult) {
    let asked = format!("{}: {}", text::one_line(&condition.key), condition.wanted);
    if condition.holds {
        return page.labelled(Style::Green, "       holds  ", asked);
    }
    let found = match condition.found.as_slice() {
        [] => "no such field".to_owned(),
        values => text::snippet(&joined(values), 200),
    };
    let line = format_args!("{asked} (the event has {found})");
    page.labelled(Style::Red, "       fails  ", line);
}

impl CommandReport for TestReport {
    fn show(&self, page: &mut Page) {
        if self.intents.is_empty() {
            page.line(format_args!(
                "No intent waits for an event of the type {}.",
                self.kind
            ));
        }
        for intent in &self.intents {
            show_intent(page, intent);
        }
        page.line("Nothing was sent or changed.");
    }
}
