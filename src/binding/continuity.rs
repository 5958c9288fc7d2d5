//! The `clawvault` hook, and the plugin's events that belong to it.

use std::sync::Arc;

use jiff::Timestamp;
use napi::bindgen_prelude::*;
use napi_derive::napi;

use super::Clawbrief;
use super::task::{self, Answer};
use super::values::{BootstrapFile, HostFacts};
use crate::briefing::Briefing;
use crate::continuity::event::{self, ChatEvent, Event};
use crate::engine::{Engine, Request};
use crate::host::HostPaths;
use crate::host::channel::{bare_chat, recipient};
use crate::util::event_loop::{self, WouldBlock};

/// What an event says besides the facts of its turn.
#[napi(object, object_to_js = false)]
pub struct EventDetails {
    /// What the event may be called. The first name that is known counts.
    pub names: Vec<String>,
    pub reason: Option<String>,
    /// The text of a message, or a session's first prompt.
    pub text: Option<String>,
    /// Where a delivered message went, as the host addressed it.
    pub to: Option<String>,
    pub to_channel: Option<String>,
    pub failed: Option<bool>,
    /// Where a command came from.
    pub source: Option<String>,
    pub session_id: Option<String>,
    pub model: Option<String>,
    pub token_estimate: Option<f64>,
    /// A run's own messages, or the end of the transcript that a reset closed.
    pub messages: Option<Vec<TranscriptMessage>>,
    /// The arguments, as JSON, of each call of the host's `message` tool that worked during those
    /// messages.
    pub message_calls: Option<Vec<String>>,
    /// The content of the host's `previousSessionMemory`.
    pub excerpt: Option<String>,
    /// Whether the plugin is loaded in this process.
    pub has_plugin: Option<bool>,
}

/// A user's message or a final reply.
#[napi(object, object_to_js = false)]
pub struct TranscriptMessage {
    pub is_reply: bool,
    pub text: String,
    /// Milliseconds since 1970.
    pub at: Option<f64>,
    pub channel: Option<String>,
    pub sender_id: Option<String>,
    pub provenance: Option<String>,
    pub run_id: Option<String>,
}

#[napi(object, object_from_js = false)]
pub struct EventAnswer {
    /// To append to `bootstrapFiles`.
    pub files: Vec<BootstrapFile>,
    /// To append to the event's `messages`.
    pub message: Option<String>,
}

type MaybeAnswer<'env> = Result<Answer<'env, Option<EventAnswer>>>;

#[napi]
impl Clawbrief {
    /// Resolves once the event has had its effect on disk. An event that has nothing to say gives
    /// `null`.
    #[napi(
        catch_unwind,
        ts_return_type = "EventAnswer | null | Promise<EventAnswer | null>"
    )]
    pub fn continuity_event<'env>(
        &self,
        env: &'env Env,
        facts: HostFacts,
        details: EventDetails,
    ) -> Result<Answer<'env, Option<EventAnswer>>> {
        let reason = details.reason.as_deref();
        let Some(event) = details
            .names
            .iter()
            .find_map(|name| Event::named(name, reason))
        else {
            return Ok(Either::A(None));
        };
        match event {
            // A stop is clean even if the config can no longer be read.
            Event::Shutdown => stop(env, self.engine.clone()),
            Event::Startup => task::write(env, self.briefing(facts, None, Engine::start)?),
            Event::Bootstrap => {
                let has_plugin = details.has_plugin == Some(true);
                let files = move |engine: &Engine, request: &Request| {
                    engine.continuity_files(request, has_plugin)
                };
                task::read(env, self.briefing(facts, details.text, files)?)
            }
            Event::SessionStart => task::read(
                env,
                self.briefing(facts, details.text, Engine::session_start)?,
            ),
            Event::Chat(event) => {
                let details = details.in_chat(chat_of(&facts));
                let (engine, request) = self.request(facts)?;
                note_then_save(env, engine, request, event, details)
            }
        }
    }

    /// The process is ending with this exit code. It blocks until all is on disk. Any code but 0
    /// counts as a crash.
    #[napi(catch_unwind)]
    pub fn exiting(&self, code: i32) {
        self.engine.history.flush();
        if code == 0 {
            self.engine.continuity.stop(None)
        } else {
            self.engine.continuity.flush()
        }
    }

    /// The work of an event that is answered with what `gather` gives.
    fn briefing<F>(
        &self,
        facts: HostFacts,
        message: Option<String>,
        gather: F,
    ) -> Result<impl task::Work<Option<EventAnswer>> + use<F>>
    where
        F: Fn(&Engine, &Request) -> std::result::Result<Briefing, WouldBlock> + Send + 'static,
    {
        let (engine, mut request) = self.request(facts)?;
        request.message = message;
        Ok(move || {
            let briefing = gather(&engine, &request)?;
            Ok(Some(EventAnswer {
                files: BootstrapFile::all(&briefing),
                message: briefing.prompt(),
            }))
        })
    }
}

fn note_then_save(
    env: &Env,
    engine: Arc<Engine>,
    request: Request,
    event: ChatEvent,
    details: event::Details,
) -> MaybeAnswer<'_> {
    let noted = task::on_loop(|| engine.note_event(&request, event, &details));
    if matches!(noted, Ok(None)) {
        return Ok(Either::A(None));
    }
    let promise = task::spawn_write(env, move || {
        let note_here =
            |WouldBlock| event_loop::never(|| engine.note_event(&request, event, &details));
        if let Some(noted) = noted.unwrap_or_else(note_here) {
            engine.save_event(&request, noted, &details);
        }
        Ok(Null)
    });
    promise.map(Either::B)
}

fn stop(env: &Env, engine: Arc<Engine>) -> MaybeAnswer<'_> {
    let places = HostPaths::current();
    let earlier = task::TASKS.so_far();
    let promise = task::spawn_write(env, move || {
        // The marker goes first: the host may run out of patience, and that would be no crash.
        engine.continuity.stop(Some(&places));
        // The host does not wait for most hooks, so their writes can still be under way.
        event_loop::never(|| earlier.wait());
        engine.history.flush();
        engine.continuity.flush();
        Ok(Null)
    });
    promise.map(Either::B)
}

/// The chat that a message came from or went to.
fn chat_of(facts: &HostFacts) -> Option<String> {
    let channel = facts.channel.as_deref()?;
    let chat = bare_chat(channel, facts.chat_id.as_deref()?)?;
    Some(format!("{channel}:{chat}"))
}

impl EventDetails {
    fn in_chat(self, chat: Option<String>) -> event::Details {
        let address = self.to_channel.zip(self.to);
        let calls = self.message_calls.iter().flatten();
        event::Details {
            recipient: address.and_then(|(channel, to)| recipient(&channel, &to)),
            text: self.text.unwrap_or_default(),
            chat,
            failed: self.failed == Some(true),
            source: self.source,
            session_id: self.session_id,
            model: self.model,
            token_estimate: self.token_estimate.map(|count| count as u64),
            messages: self
                .messages
                .into_iter()
                .flatten()
                .map(Into::into)
                .collect(),
            message_calls: calls.flat_map(|json| serde_json::from_str(json)).collect(),
            excerpt: self.excerpt,
            has_plugin: self.has_plugin == Some(true),
        }
    }
}

impl From<TranscriptMessage> for event::Message {
    fn from(message: TranscriptMessage) -> Self {
        let TranscriptMessage {
            is_reply,
            text,
            at,
            channel,
            sender_id,
            provenance,
            run_id,
        } = message;
        let at = at.and_then(|at| Timestamp::from_millisecond(at as i64).ok());
        Self {
            is_reply,
            text,
            at,
            channel,
            sender_id,
            provenance,
            run_id,
        }
    }
}
