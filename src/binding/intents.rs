//! The plugin's tools, and the outbox that its sender drives.

use std::sync::Arc;

use napi::bindgen_prelude::*;
use napi::threadsafe_function::ThreadsafeFunctionCallMode;
use napi_derive::napi;
use parking_lot::Mutex;

use super::task::{self, Answer};
use super::values::HostFacts;
use super::{Clawbrief, failure};
use crate::disk::{self, Access};
use crate::engine::Engine;
use crate::intents::notify::{ClaimedSend, PassResult, SendOutcome, SenderPresence};
use crate::intents::store::{self, StoreWatch};
use crate::intents::tools::ReplyTo;
use crate::intents::{OpenStore, Settings};
use crate::util::event_loop;
use crate::util::time::Clock;

#[napi(object, object_to_js = false)]
pub struct IntentToolCall {
    pub name: String,
    /// The model's arguments, as JSON.
    pub args: String,
    /// The context's `conversationReadOrigin`.
    pub origin: Option<String>,
    /// From the context's `deliveryContext`.
    pub to: Option<String>,
    pub account_id: Option<String>,
}

#[napi(object, object_from_js = false)]
pub struct ToolAnswer {
    /// 200, or the HTTP status of a refusal.
    pub status: u32,
    /// The result as JSON, or what to change.
    pub text: String,
}

/// A notification that is `sending` on disk.
#[napi(object, object_from_js = false)]
pub struct Dispatch {
    pub token: String,
    pub channel: String,
    pub target: String,
    pub account: Option<String>,
    pub text: String,
    /// `openclawBin`. Without it, the host's own send is used.
    pub program: Option<String>,
    pub timeout_ms: f64,
}

#[napi(object, object_to_js = false)]
pub struct Report {
    pub token: String,
    /// `refused` means that it certainly did not go.
    #[napi(ts_type = "'sent' | 'refused' | 'doubtful'")]
    pub outcome: String,
    pub reason: Option<String>,
}

#[napi(object, object_from_js = false)]
pub struct Batch {
    pub sends: Vec<Dispatch>,
    /// When to ask again, if that is before the next report or change.
    pub wait_ms: Option<f64>,
}

/// One store's notifications.
#[napi]
pub struct Outbox {
    engine: Arc<Engine>,
    open: Arc<OpenStore>,
    /// `None` before `watch` and after `close`.
    watch: Arc<Mutex<Option<StoreWatch>>>,
    presence: Mutex<Option<SenderPresence>>,
    /// `notifyExecutorIntervalMs`.
    #[napi(readonly)]
    pub interval_ms: f64,
}

#[napi]
impl Clawbrief {
    /// Runs one of the intent tools. Resolves once any write is on disk.
    #[napi(catch_unwind, ts_return_type = "Promise<ToolAnswer>")]
    pub fn call_tool<'env>(
        &self,
        env: &'env Env,
        facts: HostFacts,
        call: IntentToolCall,
    ) -> Result<Object<'env>> {
        let (engine, request) = self.request_with(facts, |facts| {
            self.engine.runs.of_tool_call(facts, call.origin.as_deref())
        })?;
        let reply_to = ReplyTo {
            to: call.to,
            account: call.account_id,
        };
        task::spawn_write(env, move || {
            let (status, text) = match engine.call_tool(&request, &reply_to, &call.name, &call.args)
            {
                Ok(result) => (200, result.to_string()),
                Err(refusal) => (refusal.http_status(), refusal.to_string()),
            };
            Ok(ToolAnswer { status, text })
        })
    }

    /// The outbox of the store that `config` names. Making one starts nothing.
    #[napi(catch_unwind)]
    pub fn outbox(&self, config: Option<String>) -> Result<Outbox> {
        let setup = self.engine.setup(config.as_deref()).map_err(failure)?;
        Ok(Outbox {
            engine: self.engine.clone(),
            open: self.engine.intents.open(&setup.intents),
            watch: Arc::default(),
            presence: Mutex::default(),
            interval_ms: setup.intents.interval.as_millis_f64(),
        })
    }
}

#[napi]
impl Outbox {
    #[napi(getter, catch_unwind)]
    pub fn folder(&self) -> String {
        self.open.store.folder.to_string_lossy().into_owned()
    }

    /// Makes the store's folder if it is missing, so that other programs can write there.
    #[napi(catch_unwind, ts_return_type = "void | Promise<void>")]
    pub fn create_folder<'env>(&self, env: &'env Env) -> Result<Answer<'env, ()>> {
        let folder = self.open.store.folder.clone();
        task::write(env, move || {
            if !folder.is_dir() {
                event_loop::may_block()?;
                // If this fails, the first write says what is wrong.
                let _ = disk::create_folder(&folder, Access::OwnerOnly);
            }
            Ok(())
        })
    }

    /// From the next `pass` on, calls `wake` when an intents file may have changed. It keeps no
    /// process alive.
    #[napi(catch_unwind)]
    pub fn watch(&self, wake: Function<(), ()>) -> Result<()> {
        let wake = wake
            .build_threadsafe_function()
            .weak::<true>()
            .max_queue_size::<1>()
            .build()?;
        let wake = move || _ = wake.call((), ThreadsafeFunctionCallMode::NonBlocking);
        let folder = &self.open.store.folder;
        *self.watch.lock() = Some(StoreWatch::new(folder, Arc::new(wake)));
        let presence = self.open.notifier.announce_sender(Clock::system().now);
        *self.presence.lock() = Some(presence);
        Ok(())
    }

    /// Ends the watch. Later passes only write down reports, and give what events had claimed. One
    /// must follow.
    #[napi(catch_unwind)]
    pub fn close(&self) {
        self.presence.lock().take();
        self.watch.lock().take();
    }

    /// Writes down `reports`, and marks what is due as `sending`. Each send that it gives must be
    /// reported.
    #[napi(catch_unwind, ts_return_type = "Promise<Batch>")]
    pub fn pass<'env>(
        &self,
        env: &'env Env,
        config: Option<String>,
        reports: Vec<Report>,
    ) -> Result<Object<'env>> {
        let setup = self.engine.setup(config.as_deref()).map_err(failure)?;
        let open = self.open.clone();
        let engine = self.engine.clone();
        let watch = self.watch.clone();
        task::spawn_write(env, move || {
            let renewed = watch.lock().as_mut().map(StoreWatch::renew);
            let may_claim = renewed.is_some();
            if let Some(Err(error)) = renewed {
                open.store.log.warn_once(error);
            }
            let settings = &setup.intents;
            let clock = Clock::system();
            let outcomes = reports.into_iter().map(Into::into).collect();
            let notifier = &open.notifier;
            let mut result = notifier.pass(settings, &setup.config, &clock, outcomes, may_claim);
            engine.hold_sends_to_nicks(&setup, &clock, &mut result);
            Ok(Batch::new(result, settings))
        })
    }

    /// Archives what is finished or expired, and prunes old activity.
    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn tidy<'env>(&self, env: &'env Env, config: Option<String>) -> Result<Object<'env>> {
        let setup = self.engine.setup(config.as_deref()).map_err(failure)?;
        let open = self.open.clone();
        task::spawn_write(env, move || {
            store::tidy(&open.store, &setup.intents, &Clock::system());
            Ok(())
        })
    }
}

impl From<Report> for (String, SendOutcome) {
    fn from(report: Report) -> Self {
        let reason = report.reason.unwrap_or_default();
        let outcome = match report.outcome.as_str() {
            "sent" => SendOutcome::Sent,
            "refused" => SendOutcome::Refused(reason),
            _ => SendOutcome::Doubtful(reason),
        };
        (report.token, outcome)
    }
}

impl Batch {
    fn new(result: PassResult, settings: &Settings) -> Self {
        let sends = result.sends.into_iter();
        Self {
            sends: sends.map(|send| Dispatch::new(send, settings)).collect(),
            wait_ms: result.wait.map(|wait| wait.as_millis_f64().ceil()),
        }
    }
}

impl Dispatch {
    fn new(send: ClaimedSend, settings: &Settings) -> Self {
        let route = send.notification.route;
        let program = settings.program.as_ref();
        Self {
            token: send.token,
            channel: route.channel,
            target: route.target,
            account: route.account,
            text: send.notification.text,
            program: program.map(|path| path.to_string_lossy().into_owned()),
            timeout_ms: settings.send_timeout.as_millis_f64(),
        }
    }
}
