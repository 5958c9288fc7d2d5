//! Lends a tool call what only its run's prompt was told. A tool's context does not say whether the
//! run is a heartbeat, a cron job or another session's message, nor where it delivers.

use parking_lot::Mutex;

use super::{Facts, given};
use crate::recent::Recent;

/// The latest run of each session, if it has no sender. The host runs one at a time in a session.
#[derive(Default)]
pub struct Runs(Mutex<Recent<String, Facts>>);

impl Runs {
    /// A run's prompt is being built. Gives the facts back.
    pub fn begin(&self, facts: Facts) -> Facts {
        let Some(key) = &facts.session_key else {
            return facts;
        };
        let mut runs = self.0.lock();
        if given(&facts.sender_id).is_some() {
            runs.remove(key);
            return facts;
        }
        runs.insert(key.clone(), facts.clone());
        facts
    }

    /// The facts by which to judge a tool call. `origin` is its context's `conversationReadOrigin`.
    pub fn of_tool_call(&self, tool: Facts, origin: Option<&str>) -> Facts {
        let is_owner = tool.sender_is_owner == Some(true);
        if given(&tool.sender_id).is_some() {
            return tool;
        }
        // `/tools/invoke` belongs to no run, and its answer goes to the caller whatever channel it
        // names.
        if origin.map_or(is_owner && tool.channel.is_none(), |origin| {
            origin == "direct-operator"
        }) {
            return Facts {
                channel: tool.channel.filter(|_| !is_owner),
                chose_key: !is_owner,
                ..tool
            };
        }
        let mut runs = self.0.lock();
        let is_this_run = |run: &&Facts| run.channel.is_none() || run.channel == tool.channel;
        let run = tool
            .session_key
            .as_ref()
            .and_then(|key| runs.get(key).map(|run| &*run))
            .filter(is_this_run);
        run.cloned().unwrap_or(tool)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn facts(trigger: Option<&str>, sender: Option<&str>) -> Facts {
        let trigger = trigger.map(Into::into);
        let sender_id = sender.map(Into::into);
        Facts {
            session_key: Some("agent:main:main".into()),
            trigger,
            sender_id,
            ..Facts::default()
        }
    }

    #[test]
    fn only_a_call_from_the_run_itself_shares_its_facts() {
        let runs = Runs::default();
        let trigger = |sender, origin| runs.of_tool_call(facts(None, sender), Some(origin)).trigger;
        runs.begin(facts(Some("heartbeat"), None));
        assert_eq!(trigger(None, "delegated").as_deref(), Some("heartbeat"));
        assert_eq!(trigger(None, "direct-operator"), None);
        assert_eq!(trigger(Some("42"), "delegated"), None);
        runs.begin(facts(Some("user"), Some("42")));
        assert_eq!(trigger(None, "delegated"), None);
    }
}
