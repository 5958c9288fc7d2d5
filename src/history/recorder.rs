//! Takes entries on any thread without waiting, and writes them a moment later from its own.

use std::sync::{Arc, OnceLock, mpsc};
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;

use super::entry::{Entry, Event, Grant};
use super::folder::HistoryFolder;
use crate::briefing::Briefing;
use crate::disk;
use crate::host::HostPaths;
use crate::turn::Context;
use crate::util::event_loop;
use crate::util::log::Log;
use crate::util::recent::Recent;

/// Entries that come within this time share one write. A kill loses them.
const GATHER_FOR: Duration = Duration::from_millis(250);
const MAX_QUEUED: usize = 10_000;

/// What the host asks before a turn's prompt.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hook {
    OwnersFiles,
    Profiles,
    Continuity,
}

/// A cheap handle.
#[derive(Clone)]
pub struct Recorder {
    shared: Arc<Shared>,
    writer: Arc<OnceLock<mpsc::SyncSender<()>>>,
}

struct Shared {
    /// The event loop takes this lock, so nobody touches a file while they hold it.
    unwritten: Mutex<Unwritten>,
    writing: Mutex<()>,
    log: Log,
}

#[derive(Default)]
struct Unwritten {
    /// A process serves one gateway, but for a test's.
    queues: Vec<(HostPaths, Vec<Queued>)>,
    /// What the hooks have told the coming turn of each session.
    bootstraps: Recent<String, Vec<(Hook, Event)>>,
    /// The calls that an owner has been asked to approve, by their subject.
    asked: Recent<String, (HostPaths, Entry)>,
}

struct Queued {
    entry: Entry,
    /// For a turn that only hooks are told of: its session, and those that have had their say.
    hooks: Option<(String, Vec<Hook>)>,
}

impl Recorder {
    pub fn new(log: &Log) -> Self {
        let shared = Shared {
            unwritten: Mutex::default(),
            writing: Mutex::default(),
            log: log.clone(),
        };
        Self {
            shared: Arc::new(shared),
            writer: Arc::default(),
        }
    }

    /// What one hook adds to a turn's bootstrap. It joins the entry of that turn's prompt.
    pub fn bootstrap(&self, call: Context, hook: Hook, briefing: &Briefing) {
        if !is_kept(call) {
            return;
        }
        let event = Event::told(briefing);
        if !call.config.plugin_may_brief() {
            return self.bootstrap_without_prompt(call, hook, event);
        }
        let bootstraps = &mut self.shared.unwritten.lock().bootstraps;
        let Some(told) = bootstraps.get(&call.turn.key) else {
            return bootstraps.insert(call.turn.key.clone(), vec![(hook, event)]);
        };
        let is_repeated = told.iter().any(|(earlier, _)| *earlier == hook);
        // Where both routes are installed, the second finds its files there and adds none.
        if is_repeated && hook != Hook::OwnersFiles && briefing.sections.is_empty() {
            return;
        }
        // A compaction has a bootstrap and no prompt.
        told.retain(|(earlier, _)| *earlier != hook);
        told.push((hook, event));
    }

    /// A turn has been given `briefing` as its prompt.
    pub fn turn(&self, call: Context, briefing: &Briefing) {
        if !is_kept(call) {
            return;
        }
        let bootstraps = self
            .shared
            .unwritten
            .lock()
            .bootstraps
            .remove(&call.turn.key);
        let events = bootstraps.into_iter().flatten().map(|(_, event)| event);
        let joined = events
            .chain([Event::told(briefing)])
            .reduce(|mut all, next| {
                all.extend(next);
                all
            });
        let entry = Entry::new(call, joined.expect("the prompt is one"));
        self.queue(&call.config.places, entry, None);
    }

    pub fn refusal(&self, call: Context, tool: &str, reason: String, grant: Option<Grant>) {
        if is_kept(call) {
            let entry = refusal(call, tool, reason, grant);
            self.queue(&call.config.places, entry, None);
        }
    }

    /// As `refusal`, for a call that is refused only once `declined` is told of `subject`.
    pub fn asked(&self, call: Context, subject: &str, tool: &str, grant: Grant) {
        if is_kept(call) {
            let reason = "an owner was asked, and did not approve it".to_owned();
            let entry = refusal(call, tool, reason, Some(grant));
            let asked = &mut self.shared.unwritten.lock().asked;
            asked.insert(subject.to_owned(), (call.config.places.clone(), entry));
        }
    }

    pub fn declined(&self, subject: &str) {
        let asked = self.shared.unwritten.lock().asked.remove(subject);
        if let Some((places, entry)) = asked {
            self.queue(&places, entry, None);
        }
    }

    pub fn is_saved(&self) -> bool {
        self.shared.unwritten.lock().queues.is_empty() && !self.shared.writing.is_locked()
    }

    /// Returns once every entry so far is on disk, or has failed and been logged.
    pub fn flush(&self) {
        event_loop::forbid("wait for the history to be saved");
        self.shared.write();
    }

    /// The hooks of one turn follow each other at once, so its entry is still in the queue.
    fn bootstrap_without_prompt(&self, call: Context, hook: Hook, event: Event) {
        let key = &call.turn.key;
        let mut unwritten = self.shared.unwritten.lock();
        let queued = unwritten.queues.iter_mut().flat_map(|(_, queue)| queue);
        let latest = queued.rev().find_map(|Queued { entry, hooks }| {
            let (session, hooks) = hooks.as_mut()?;
            (session == key).then_some((entry, hooks))
        });
        if let Some((entry, hooks)) = latest.filter(|(_, hooks)| !hooks.contains(&hook)) {
            hooks.push(hook);
            return entry.event.extend(event);
        }
        drop(unwritten);
        let hooks = Some((key.clone(), vec![hook]));
        self.queue(&call.config.places, Entry::new(call, event), hooks);
    }

    fn queue(&self, places: &HostPaths, entry: Entry, hooks: Option<(String, Vec<Hook>)>) {
        let queued = Queued { entry, hooks };
        let queues = &mut self.shared.unwritten.lock().queues;
        match queues.iter_mut().find(|(known, _)| known == places) {
            Some((_, queue)) if queue.len() < MAX_QUEUED => queue.push(queued),
            Some(_) => {
                let message = "the disk is too slow for the history, so some turns are not in it";
                self.shared.log.warn_once(message);
            }
            None => {
                queues.push((places.clone(), vec![queued]));
                // A full channel means that the writer is about to look.
                let _ = self.writer.get_or_init(|| self.start_writer()).try_send(());
            }
        }
    }

    fn start_writer(&self) -> mpsc::SyncSender<()> {
        let (wake, woken) = mpsc::sync_channel(1);
        let shared = self.shared.clone();
        let write_when_woken = move || {
            for () in woken {
                disk::sleep(GATHER_FOR);
                shared.write();
            }
        };
        let writer = std::thread::Builder::new().name("clawbrief-history".into());
        if let Err(error) = writer.spawn(write_when_woken) {
            let message = format_args!("the history is saved only when the gateway stops: {error}");
            self.shared.log.warn_once(message);
        }
        wake
    }
}

impl Shared {
    fn write(&self) {
        let _writing = self.writing.lock();
        let queues = std::mem::take(&mut self.unwritten.lock().queues);
        for (places, queue) in queues {
            let entries = queue.into_iter().map(|queued| queued.entry).collect();
            if let Err(error) = HistoryFolder::new(&places).append(entries, Timestamp::now()) {
                self.log.warn_once(format_args!(
                    "{error}, so some turns are not in the history"
                ));
            }
        }
    }
}

fn is_kept(call: Context) -> bool {
    call.may_write() && call.config.sharing.keeps_history
}

fn refusal(call: Context, tool: &str, reason: String, grant: Option<Grant>) -> Entry {
    let tool = tool.to_owned();
    Entry::new(
        call,
        Event::Refusal {
            tool,
            reason,
            grant,
        },
    )
}
