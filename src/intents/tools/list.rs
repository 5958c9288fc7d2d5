//! `intent_list` and `list_trigger_types`.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Answer, Args, Caller, MAX_NAME};
use crate::intents::intent::{Intent, Status, description};
use crate::intents::store::File;
use crate::util::text;

const MAX_LISTED: usize = 100;
const MAX_CHARS: usize = 30_000;
const MAX_FIELD: usize = 1_000;

impl Caller<'_> {
    pub(super) fn list(&self, args: &Args) -> Answer {
        let status = args
            .choice("status", &Status::ALL.map(Status::name))?
            .and_then(Status::parse);
        let kind = args.text("type", MAX_NAME)?.map(str::to_lowercase);
        let clock = self.call.clock;
        let pending = self
            .store
            .read(File::Pending, clock)
            .map_err(|error| self.fault(error))?;
        let archive = self.store.read(File::Archive, clock);
        let mut answer = json!({ "ok": true });
        if let Err(error) = &archive {
            answer["warning"] = json!(format!(
                "archived intents are missing, because {}",
                self.fault(error.clone())
            ));
        }
        let is_wanted = |intent: &&Intent| {
            let own = intent.status_at(clock.now);
            status.map_or(!own.is_closed(), |status| status == own)
                && kind.as_ref().is_none_or(|kind| *kind == intent.kind)
                && self.sees(intent)
        };
        let newest_first = [&pending]
            .into_iter()
            .chain(&archive)
            .flat_map(|ledger| ledger.intents().rev());
        let found: Vec<_> = newest_first.filter(is_wanted).collect();
        let mut room = MAX_CHARS;
        let fits = |entry: &Value| {
            room.checked_sub(entry.to_string().len())
                .inspect(|left| room = *left)
                .is_some()
        };
        let shown: Vec<_> = found
            .iter()
            .take(MAX_LISTED)
            .map(|intent| self.entry(intent))
            .take_while(fits)
            .collect();
        if shown.len() < found.len() {
            answer["more"] = json!(found.len() - shown.len());
        }
        answer["intents"] = json!(shown);
        Ok(answer)
    }

    /// A route is somebody's id, and an error can hold anything, so neither is for everybody.
    fn entry(&self, intent: &Intent) -> Value {
        let json = intent.json();
        let is_own = self.is_own(intent);
        let action = &json["action"];
        let is_operator = self.origin.is_none();
        let fields = [
            ("id", &json["id"], true),
            (
                "status",
                &json!(intent.status_at(self.call.clock.now)),
                true,
            ),
            ("description", &json!(description(&json)), true),
            ("trigger_type", &json["trigger"]["type"], true),
            ("conditions", &json["trigger"]["conditions"], true),
            ("notify_agent", &json["notify_agent"], true),
            ("action_type", &action["type"], true),
            ("expires_at", &json["expires_at"], true),
            ("trigger_message", &json["trigger_message"], true),
            ("trigger_data", &json["trigger_data"], true),
            (
                "action_message_template",
                &action["message_template"],
                is_own,
            ),
            ("channel", &action["channel"], is_own),
            ("target", &action["target"], is_own),
            ("created_from", &json["created_from"], is_operator),
            ("triggered_from", &json["triggered_from"], is_operator),
            ("completion_result", &json["completion_result"], is_operator),
            ("last_error", &json["last_error"], is_operator),
            ("doubtful", &json["doubtful"], is_own),
        ];
        let bounded = |value: &Value| match value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned)
        {
            long if long.len() > MAX_FIELD => json!(text::snippet(&long, MAX_FIELD / 2)),
            _ => value.clone(),
        };
        fields
            .into_iter()
            .filter(|(_, value, shown)| *shown && !value.is_null())
            .map(|(key, value, _)| (key, bounded(value)))
            .collect()
    }

    /// The configured types or, where any is accepted, those that are watched or waited for.
    pub(super) fn trigger_types(&self, _: &Args) -> Answer {
        let configured = &self.settings.trigger_types;
        let mut types: BTreeMap<&str, &str> = configured
            .iter()
            .map(|(name, text)| (&**name, &**text))
            .collect();
        let pending = self
            .store
            .read(File::Pending, self.call.clock)
            .unwrap_or_default();
        if configured.is_empty() {
            let in_use = pending
                .intents()
                .filter(|intent| self.sees(intent))
                .map(|intent| &intent.kind);
            let names = self
                .settings
                .watched_types()
                .chain(in_use)
                .filter(|name| (1..=MAX_NAME).contains(&name.len()));
            names.for_each(|name| {
                if types.len() < MAX_LISTED {
                    types.insert(name, "");
                }
            });
        }
        let entry = |(name, text)| json!({ "type": name, "description": text, "watched_by": self.settings.watchers(name) });
        Ok(
            json!({ "ok": true, "accepts_other_types": configured.is_empty(), "types": types.into_iter().map(entry).collect::<Vec<_>>() }),
        )
    }
}
