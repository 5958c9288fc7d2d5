//! `log_activity`: one line in the log and, for a typed event, the intents that it triggers.

use jiff::SignedDuration;
use serde_json::{Value, json};

use super::{Answer, Args, Caller, MAX_NAME, MAX_TEXT, Refusal};
use crate::disk::{self, Stamp};
use crate::intents::intent::{Expiry, Intent, Status};
use crate::intents::ledger::Edit;
use crate::intents::store::{File, Writer};
use crate::intents::{conditions, journal};
use crate::util::event_loop;
use crate::util::time::iso;

/// For each audience but the operator.
const MAX_AN_HOUR: usize = 200;
const MAX_IDS_SHOWN: usize = 100;

impl Caller<'_> {
    pub(super) fn log_activity(&self, args: &Args) -> Answer {
        let text = args.required("text", MAX_TEXT)?;
        let own_name = &self.call.turn.agent;
        let clock = self.call.clock;
        let kind = args.text("type", MAX_NAME)?.map(str::to_lowercase);
        let data = args.object("data")?;
        let agent = match args.text("agent", MAX_NAME)? {
            Some(name) if self.origin.is_none() => name,
            Some(name) if !name.eq_ignore_ascii_case(own_name) => {
                return Err(Refusal::Forbidden(
                    "only the operator may log under another name; leave out agent".into(),
                ));
            }
            _ => own_name,
        };
        if kind.is_some() {
            self.admit()?;
            self.store
                .read(File::Pending, clock)
                .map_err(|error| self.fault(error))?;
        } else if data.is_some_and(|data| *data != json!({})) {
            return Err(Refusal::input(
                "data is matched against intents of one type; give type too, or leave out data",
            ));
        }
        let mut line = json!({ "agent": agent, "text": text, "timestamp": iso(clock.now) });
        for (key, value) in [("type", &kind), ("origin", &self.origin)] {
            value.iter().for_each(|value| line[key] = json!(value));
        }
        let writer = self.store.writer().map_err(|error| self.fault(error))?;
        self.check_rate()?;
        let write = || {
            self.make_room(&writer)?;
            writer.append(&format!("{line}\n"))?;
            kind.map_or(Ok(Vec::new()), |kind| {
                self.trigger(&writer, &kind, agent, text, data)
            })
        };
        let ids = write().map_err(|error| self.fault(error))?;
        let mut answer = json!({ "ok": true, "triggered": ids[..ids.len().min(MAX_IDS_SHOWN)] });
        if ids.len() > MAX_IDS_SHOWN {
            answer["more"] = json!(ids.len() - MAX_IDS_SHOWN);
        }
        Ok(answer)
    }

    /// Others are refused well before the log is full, so they can never push the operator's lines
    /// out.
    fn check_rate(&self) -> Result<(), Refusal> {
        let Some(origin) = &self.origin else {
            return Ok(());
        };
        let mut activity = self.store.activity.lock();
        event_loop::never(|| activity.refresh(self.call.clock))
            .map_err(|error| self.fault(error))?;
        if activity.count_from(origin, self.call.clock.now - SignedDuration::from_hours(1))
            >= MAX_AN_HOUR
        {
            return Err(Refusal::TooMany(format!(
                "this chat has logged {MAX_AN_HOUR} entries within an hour; stop logging for now"
            )));
        }
        if activity.size() > journal::COMFORTABLE {
            return Err(Refusal::TooMany(
                "the activity log is full; stop logging for now".into(),
            ));
        }
        Ok(())
    }

    fn make_room(&self, writer: &Writer) -> disk::Result<()> {
        let is_full = Stamp::of(&self.store.folder.join(journal::NAME))
            .is_some_and(|file| file.size > journal::MAX_KEPT);
        if is_full {
            writer.prune(
                self.call.clock.now - self.settings.retention,
                self.call.clock,
            )
        } else {
            Ok(())
        }
    }

    /// Triggers what the event matches, and gives the ids.
    fn trigger(
        &self,
        writer: &Writer,
        kind: &str,
        agent: &str,
        text: &str,
        data: Option<&Value>,
    ) -> disk::Result<Vec<String>> {
        let fired = self.fired(agent, Some(text), data);
        let clock = self.call.clock;
        let is_waiting = |intent: &Intent| {
            intent.kind == kind
                && intent.status_at(clock.now) == Status::Pending
                && intent.expiry != Expiry::Unreadable
        };
        let matches = |intent: &Intent| {
            let json = intent.json();
            conditions::all_hold(&json["trigger"]["conditions"], &fired["trigger_data"])
                && self.may_fire(intent, &json)
        };
        writer.change(File::Pending, clock, |ledger| {
            let mut ids = Vec::new();
            let edit = |intent: &Intent| {
                if !(is_waiting(intent) && self.sees(intent) && matches(intent)) {
                    return Edit::Keep;
                }
                ids.push(intent.id.clone());
                Edit::Replace(intent.with(fired.clone()))
            };
            (ledger.rewrite(edit, &[], clock), ids)
        })
    }
}
