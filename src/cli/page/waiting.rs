//! The view "Intents": intents and sources.

use foldhash::HashMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::changes::Done;
use super::mask::Mask;
use super::masks::Masks;
use super::paging::{MAX_LIMIT, Paged, Paging};
use crate::cli::invocation::Invocation;
use crate::cli::names;
use crate::cli::report::Failure;
use crate::cli::sources::{self, Action, SourcesArgs, SourcesReport};
use crate::cli::{intents, intents_test};
use crate::intents::admin::{Declined, Group, IntentSummary, Party};
use crate::intents::events::IntentTest;
use crate::util::text;
use crate::util::time::Clock;

/// Of each text in a row. A record can hold megabytes.
const MAX_CHARS: usize = 2_000;
const MAX_ERRORS: usize = 20;

#[derive(Deserialize)]
pub struct IntentsArgs {
    #[serde(flatten)]
    paging: Paging,
    group: Option<Group>,
}

#[derive(Deserialize)]
pub struct ById {
    pub id: String,
}

#[derive(Deserialize)]
pub struct EventArgs {
    #[serde(rename = "type")]
    kind: String,
    data: String,
}

#[derive(Deserialize)]
pub struct SourceArgs {
    name: String,
    description: Option<String>,
    #[serde(default)]
    audience: Vec<String>,
}

#[derive(Serialize)]
pub struct Intents {
    #[serde(flatten)]
    page: Paged<IntentRow>,
    counts: Counts,
    errors: Vec<String>,
}

#[derive(Serialize)]
struct Counts {
    waiting: usize,
    sent: usize,
    failed: usize,
    closed: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct IntentRow {
    id: String,
    group: Group,
    state: &'static str,
    description: String,
    #[serde(rename = "type")]
    kind: String,
    maker: Option<Party>,
    addressee: Option<Party>,
    created_at: Option<Timestamp>,
    expires_at: Option<Timestamp>,
    message: Option<String>,
    problem: Option<String>,
    can_retry: bool,
    can_cancel: bool,
}

pub fn intents(invocation: &Invocation, args: IntentsArgs) -> Result<Intents, Failure> {
    let setup = invocation.setup()?;
    let clock = Clock::system();
    let admin = invocation.engine.intent_admin(&setup, &clock);
    let files = admin.files();
    let mut all = admin.newest_first(&files);
    let count = |group| all.iter().filter(|it| it.group == group).count();
    let counts = Counts {
        waiting: count(Group::Waiting),
        sent: count(Group::Sent),
        failed: count(Group::Failed),
        closed: count(Group::Closed),
    };
    let search = args.paging.search();
    all.retain(|it| args.group.is_none_or(|group| group == it.group) && search.finds([it.json()]));
    let masks = Masks::new(invocation)?;
    if !search.is_empty() {
        // It must not find a word of a private fact.
        let mut by_maker = HashMap::default();
        all.retain(|it| {
            let mask = by_maker
                .entry(it.maker().map(str::to_owned))
                .or_insert_with(|| masks.of_maker(it.maker()));
            let mut json = it.json().to_owned();
            mask.apply(&mut json);
            mask.is_empty() || search.finds([json.as_str()])
        });
    }

    let directory = names::directory(invocation)?;
    let page = args.paging.page(&all, |listed| {
        let summary = intents::with_names(admin.summary_of(listed), &directory);
        let mask = masks.of_intent(&summary);
        IntentRow::new(summary, listed.group, &mask, &clock)
    });
    let errors = admin.errors();
    let errors = errors.iter().take(MAX_ERRORS).map(ToString::to_string);
    Ok(Intents {
        page,
        counts,
        errors: errors.collect(),
    })
}

/// `text` as a row holds it.
pub fn shown(mut text: String, mask: &Mask) -> String {
    mask.apply(&mut text);
    text::without_middle(&text, MAX_CHARS / 2).into_owned()
}

impl IntentRow {
    fn new(intent: IntentSummary, group: Group, mask: &Mask, clock: &Clock) -> Self {
        let state = intents::state(&intent);
        let no_route = intent.no_route.filter(|_| !intent.status.is_closed());
        let stopped = intent.cannot_fire;
        let stopped = stopped.map(|why| format!("it cannot fire, because {why}"));
        let problem = stopped.or(intent.last_error).or(no_route);
        Self {
            id: intent.id,
            group,
            state,
            description: shown(intent.description, mask),
            kind: intent.trigger_type,
            maker: intent.maker,
            addressee: intent.addressee,
            created_at: clock.parse_json(&intent.record["created_at"]),
            expires_at: intent.expires_at,
            message: intent.message.map(|text| shown(text, mask)),
            problem: problem.map(|text| shown(text, mask)),
            can_retry: intent.can_retry,
            can_cancel: intent.can_cancel,
        }
    }
}

pub fn retry_intent(invocation: &Invocation, ById { id }: ById) -> Result<Done, Failure> {
    let (setup, clock) = (invocation.setup()?, Clock::system());
    let admin = invocation.engine.intent_admin(&setup, &clock);
    admin.retry(&id).map_err(failure)?;
    Ok(Done::saying("It will be sent again.".to_owned()))
}

pub fn cancel_intent(invocation: &Invocation, ById { id }: ById) -> Result<Done, Failure> {
    let (setup, clock) = (invocation.setup()?, Clock::system());
    let admin = invocation.engine.intent_admin(&setup, &clock);
    admin.cancel(&id).map_err(failure)?;
    Ok(Done::saying("It is cancelled.".to_owned()))
}

fn failure(declined: Declined) -> Failure {
    Failure::Failed(declined.to_string())
}

pub fn test_event(invocation: &Invocation, args: EventArgs) -> Result<Paged<IntentTest>, Failure> {
    let mut rows = intents_test::run(invocation, &args.kind, &args.data)?.intents;
    let total = rows.len();
    rows.sort_by_key(|row| !row.fires);
    rows.truncate(MAX_LIMIT);
    let (setup, clock) = (invocation.setup()?, Clock::system());
    let admin = invocation.engine.intent_admin(&setup, &clock);
    let masks = Masks::new(invocation)?;
    for row in &mut rows {
        let mask = admin.find(&row.id).map(|it| masks.of_intent(&it));
        let mask = mask.unwrap_or_default();
        for text in row.message.iter_mut().chain([&mut row.description]) {
            *text = shown(std::mem::take(text), &mask);
        }
        for condition in &mut row.conditions {
            mask.apply_to_strings(&mut condition.wanted);
        }
    }
    Ok(Paged { rows, total })
}

pub fn sources(invocation: &Invocation) -> Result<SourcesReport, Failure> {
    with_sources(invocation, Action::List)
}

pub fn add_source(invocation: &Invocation, args: SourceArgs) -> Result<SourcesReport, Failure> {
    let action = Action::Add {
        name: args.name,
        audience: args.audience,
        description: args.description,
    };
    with_sources(invocation, action)
}

pub fn rotate_source(invocation: &Invocation, args: SourceArgs) -> Result<SourcesReport, Failure> {
    with_sources(invocation, Action::Rotate { name: args.name })
}

pub fn remove_source(invocation: &Invocation, args: SourceArgs) -> Result<Done, Failure> {
    let report = with_sources(invocation, Action::Remove { name: args.name })?;
    Ok(Done::reporting(&report))
}

fn with_sources(invocation: &Invocation, action: Action) -> Result<SourcesReport, Failure> {
    sources::run(invocation, SourcesArgs { action })
}
