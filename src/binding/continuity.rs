//! The `clawvault` hook, and the plugin's events that belong to it.

use jiff::Timestamp;
use napi::bindgen_prelude::*;
use napi_derive::napi;

use super::Clawbrief;
use super::task::{self, Answer};
use super::values::{BootstrapFile, Facts};
use crate::continuity::event::{self, Event};
use crate::engine::Errand;
use crate::host::HostPaths;
use crate::host::channel::bare_chat;
use crate::util::event_loop;

/// What an event says besides the facts of its turn.
#[napi(object, object_to_js = false)]
pub struct EventDetails {
    /// What the event may be called. The first name that is known counts.
    pub names: Vec<String>,
    pub reason: Option<String>,
    /// The text of a message, or a session's first prompt.
    pub text: Option<String>,
    pub failed: Option<bool>,
    /// Where a command came from.
    pub source: Option<String>,
    pub session_id: Option<String>,
    pub model: Option<String>,
    pub token_estimate: Option<f64>,
    /// A run's own messages, or the end of the transcript that a reset closed.
    pub messages: Option<Vec<TranscriptMessage>>,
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

#[napi]
impl Clawbrief {
    /// Resolves once the event has had its effect on disk. An event that does not concern
    /// continuity gives `null`.
    #[napi(
        catch_unwind,
        ts_return_type = "EventAnswer | null | Promise<EventAnswer | null>"
    )]
    pub fn continuity_event<'env>(
        &self,
        env: &'env Env,
        facts: Facts,
        mut details: EventDetails,
    ) -> Result<Answer<'env, Option<EventAnswer>>> {
        let event = match details
            .names
            .iter()
            .find_map(|name| Event::named(name, details.reason.as_deref()))
        {
            None => return Ok(Either::A(None)),
            // A stop is clean even if the config can no longer be read.
            Some(Event::Shutdown) => {
                let engine = self.engine.clone();
                let places = HostPaths::current();
                return task::write(env, move || {
                    event_loop::may_block()
                        .map(|()| engine.continuity.stop(Some(&places)))
                        .map(|()| None)
                });
            }
            Some(event) => event,
        };
        let address = facts.channel.as_deref().zip(facts.chat_id.as_deref());
        let chat = address
            .and_then(|(channel, id)| Some(format!("{channel}:{}", bare_chat(channel, id)?)));
        let (engine, mut request) = self.request(facts)?;
        request.message = details.text.take();
        let mut errand = Errand::new(event, details.into(), chat);
        let work = move || {
            let briefing = engine.continuity_event(&request, &mut errand)?;
            Ok(Some(EventAnswer {
                files: BootstrapFile::all(&briefing),
                message: briefing.prompt(),
            }))
        };
        if matches!(event, Event::Bootstrap | Event::SessionStart) {
            task::read(env, work)
        } else {
            task::write(env, work)
        }
    }

    /// Resolves once all that continuity has noted is on disk.
    #[napi(catch_unwind, ts_return_type = "void | Promise<void>")]
    pub fn settle_continuity<'env>(&self, env: &'env Env) -> Result<Answer<'env, ()>> {
        let engine = self.engine.clone();
        task::write(env, move || {
            if engine.guard.copies.are_any() {
                event_loop::may_block()?;
                engine.guard.copies.remove_all();
            }
            engine.continuity.settle()
        })
    }

    /// The process is ending with this exit code. It blocks until all is on disk. Any code but 0
    /// counts as a crash.
    #[napi(catch_unwind)]
    pub fn exiting(&self, code: i32) {
        if code == 0 {
            self.engine.continuity.stop(None)
        } else {
            self.engine.continuity.flush()
        }
    }
}

impl From<EventDetails> for event::Details {
    fn from(details: EventDetails) -> Self {
        Self {
            failed: details.failed == Some(true),
            source: details.source,
            session_id: details.session_id,
            model: details.model,
            token_estimate: details.token_estimate.map(|count| count as u64),
            messages: details
                .messages
                .into_iter()
                .flatten()
                .map(Into::into)
                .collect(),
            excerpt: details.excerpt,
            has_plugin: details.has_plugin == Some(true),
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
