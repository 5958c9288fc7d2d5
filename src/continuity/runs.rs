//! Follows each request to its reply, and clears what a turn carried once that turn has finished.
//! The plugin sees runs begin and end. Hooks alone see only messages come and go.

use std::path::PathBuf;

use jiff::Timestamp;

use super::checkpoint::Flag;
use super::conversation::{Line, Party, Role, Scope, Sight};
use super::event::Details;
use super::{Continuity, Settings, Site, transcript};
use crate::identity::Identity;
use crate::recall::MAX_QUESTION_CHARS;
use crate::turn::Context;
use crate::util::event_loop::{self, WouldBlock};
use crate::util::recent::Recent;
use crate::util::text;

/// A turn that has been briefed and has not finished.
pub(super) struct Run {
    pub scope: Scope,
    pub vault: Option<PathBuf>,
    pub request: Option<Line>,
    /// The crash that it tells of.
    pub crash: Option<Timestamp>,
    /// ClawVault's flag as the operator's turn found it.
    pub flag: Option<Flag>,
    pub carries_flag: bool,
}

/// A message that hooks saw arrive, and that has had no reply.
#[derive(Clone)]
pub(super) struct Heard {
    /// Stands for the run's id, which hooks are not told.
    pub id: String,
    pub question: String,
    chat: Option<String>,
    person: Option<Identity>,
}

#[derive(Default)]
pub(super) struct Runs {
    /// By session key and run id.
    running: Recent<(String, Option<String>), Run>,
    /// What bootstraps carried, by session key.
    unseen: Recent<String, Run>,
    heard: Recent<Scope, Heard>,
    /// Whether the config let the plugin see turns, when it last saw one.
    plugin_saw: Option<bool>,
    pub swept: Option<Timestamp>,
}

/// What is left to do, on a thread that may wait, after an event has been noted.
#[derive(Default)]
pub struct Chores {
    lower: Option<Flag>,
}

impl Run {
    pub fn new(scope: Scope, vault: Option<PathBuf>) -> Self {
        Self {
            scope,
            vault,
            request: None,
            crash: None,
            flag: None,
            carries_flag: false,
        }
    }
}

impl Runs {
    pub fn begin(&mut self, call: Context, run: Run) {
        self.plugin_saw = Some(call.config.plugin_may_brief());
        self.running
            .insert((run.scope.key.clone(), call.turn.run_id.clone()), run);
    }

    pub fn begin_unseen(&mut self, run: Run) {
        self.unseen.insert(run.scope.key.clone(), run);
    }

    pub fn heard(&mut self, scope: &Scope) -> Option<Heard> {
        self.heard.get(scope).cloned()
    }

    /// The request on `key` that a message to `chat` answers.
    fn take_heard(&mut self, key: &str, chat: Option<&str>) -> Option<(Scope, Heard)> {
        let scope = self
            .heard
            .latest(|scope, heard| scope.key == key && heard.chat.as_deref() == chat)?
            .clone();
        self.heard.remove(&scope).map(|heard| (scope, heard))
    }
}

impl Continuity {
    /// Whether the hook must do the plugin's work, because the plugin does not see turns.
    pub fn hooks_are_alone(&self, call: Context, has_plugin: bool) -> bool {
        let may_brief = call.config.plugin_may_brief();
        !(has_plugin && may_brief)
            && self.site(&call.config.places).runs.lock().plugin_saw != Some(may_brief)
    }

    /// `message:received`, with hooks alone.
    pub fn received(
        &self,
        call: Context,
        settings: &Settings,
        words: &str,
        chat: Option<&str>,
    ) -> Result<Chores, WouldBlock> {
        let site = self.site(&call.config.places);
        let scope = Scope {
            key: call.turn.key.clone(),
            party: Party::of(call.turn, call.config, Sight::Full),
        };
        if is_command(words) || scope.party == Party::Anyone {
            return Ok(Chores::default());
        }
        let id = call.clock.now.as_nanosecond().to_string();
        let person = call.turn.speaker.clone();
        let question = text::head(words, MAX_QUESTION_CHARS).to_owned();
        // This comes before anything that can wait, because the host does not wait for us before it
        // bootstraps.
        let heard = Heard {
            id,
            question,
            chat: chat.map(str::to_owned),
            person,
        };
        site.runs.lock().heard.insert(scope.clone(), heard);
        let line = Line::new(
            call.clock.now,
            Role::Request,
            call.turn.speaker.as_ref(),
            words,
            settings,
        );
        if let Some(line) = line.filter(|_| call.may_write()) {
            self.find_crash(&site, call)?;
            self.change(&site, call, settings, &scope, |conversation| {
                conversation.ask(line, None);
                conversation.set_running(None, call.turn.room().is_none());
            });
        }
        Ok(Chores::default())
    }

    /// `message:sent`, with hooks alone. It is their only sign that a turn has finished.
    pub fn sent(
        &self,
        call: Context,
        settings: &Settings,
        words: &str,
        chat: Option<&str>,
    ) -> Chores {
        let site = self.site(&call.config.places);
        let mut runs = site.runs.lock();
        let own = Scope {
            key: call.turn.key.clone(),
            party: Party::of(call.turn, call.config, Sight::Blind),
        };
        // A message to another chat ends the wait, but is no part of this conversation.
        let answered = runs.take_heard(&own.key, chat).map(|found| (found, words));
        let answered = answered.or_else(|| {
            runs.heard
                .remove(&own)
                .map(|heard| ((own.clone(), heard), ""))
        });
        let run = runs.unseen.remove(&own.key);
        drop(runs);
        if let Some(((scope, heard), words)) = answered.filter(|_| call.may_write()) {
            let reply = Line::new(
                call.clock.now,
                Role::Reply,
                heard.person.as_ref(),
                words,
                settings,
            );
            self.change(&site, call, settings, &scope, |conversation| {
                conversation.answer(None, Vec::from_iter(reply))
            });
        }
        run.map(|run| self.finish(&site, call, settings, run, None))
            .unwrap_or_default()
    }

    /// The plugin's `agent_end`.
    pub fn run_ended(&self, call: Context, settings: &Settings, details: &Details) -> Chores {
        let site = self.site(&call.config.places);
        let id = &call.turn.run_id;
        let Some(run) = site
            .runs
            .lock()
            .running
            .remove(&(call.turn.key.clone(), id.clone()))
        else {
            return Chores::default();
        };
        if details.failed {
            self.change(&site, call, settings, &run.scope, |conversation| {
                conversation.set_running(id.as_deref(), false);
            });
            return Chores::default();
        }
        let rest = |request| {
            transcript::rest_of_run(call, settings, &run.scope.party, request, &details.messages)
        };
        let rest = run.request.as_ref().map(rest);
        self.finish(&site, call, settings, run, rest)
    }

    /// Returns once the event that left `chores` has had its whole effect on disk.
    pub fn do_chores(
        &self,
        call: Context,
        settings: &Settings,
        chores: &Chores,
    ) -> Result<(), WouldBlock> {
        let site = self.site(&call.config.places);
        if let Some(flag) = &chores.lower {
            event_loop::may_block()?;
            flag.lower()
                .unwrap_or_else(|error| self.log.warn_once(format_args!("cannot clear {error}")));
        }
        self.mark_if_behind(&site, call)?;
        self.settle()?;
        if call.may_write() && event_loop::may_block().is_ok() {
            self.sweep_if_due(&site, call, settings);
        }
        Ok(())
    }

    fn finish(
        &self,
        site: &Site,
        call: Context,
        settings: &Settings,
        run: Run,
        rest: Option<Vec<Line>>,
    ) -> Chores {
        // A checkpoint that the agent made in this very run is no news to it, and must stay up in
        // case of a crash.
        let flag = run
            .vault
            .as_deref()
            .and_then(Flag::of)
            .filter(|flag| run.carries_flag || run.flag.as_ref() != Some(flag));
        self.change(site, call, settings, &run.scope, |conversation| {
            if let Some(rest) = rest {
                conversation.answer(call.turn.run_id.as_deref(), rest);
            }
            conversation.crash_told = run.crash.or(conversation.crash_told);
            conversation.flag_known = flag.map(|flag| flag.raised()).or(conversation.flag_known);
        });
        Chores {
            lower: run.flag.filter(|_| run.carries_flag),
        }
    }
}

/// `/new` or `/status@bot`, but not a path.
fn is_command(words: &str) -> bool {
    let name = words
        .split_whitespace()
        .next()
        .and_then(|word| word.strip_prefix('/'));
    name.is_some_and(|name| name.starts_with(char::is_alphabetic) && !name.contains('/'))
}
