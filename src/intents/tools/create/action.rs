//! What a new intent does when it fires: send a message, or leave a task.

use super::recipient::Recipient;
use crate::intents::intent::{ACTION_TYPES, IntentAction, Loose, NOTIFY};
use crate::intents::notify::NotifyRoute;
use crate::intents::tools::args::{MAX_TEXT, ToolArgs};
use crate::intents::tools::caller::Caller;
use crate::intents::tools::refusal::ToolRefusal;

pub fn read(
    caller: &Caller,
    args: &ToolArgs,
    recipients: &[Recipient],
) -> Result<IntentAction, ToolRefusal> {
    let kind = args.choice("action_type", &ACTION_TYPES)?.unwrap_or(NOTIFY);
    // The agent carries a task out with all that its addressee may read and do.
    let is_trusted = caller.is_owner() || caller.reader.is_admitted;
    if kind != NOTIFY && !is_trusted && recipients.iter().any(|it| it.is_somebody_else(caller)) {
        return Err(ToolRefusal::Forbidden(
            "a task for somebody else cannot be left from here; leave out action_type, to send \
             them a message"
                .into(),
        ));
    }
    let addressed = recipients[0].address(IntentAction::default());
    let rest = if kind == NOTIFY {
        with_owners_chat(caller, addressed)
    } else {
        IntentAction::default()
    };
    Ok(IntentAction {
        kind: Loose::new(kind),
        message_template: Loose::new(args.text("action_message_template", MAX_TEXT)?),
        ..rest
    })
}

/// Another gateway may share the store, and would send an intent without a target to its own owner.
fn with_owners_chat(caller: &Caller, action: IntentAction) -> IntentAction {
    match NotifyRoute::of(&action, caller.settings, caller.context.config) {
        Ok(route) if action.target.is_absent() => IntentAction {
            channel: Loose::new(route.channel),
            target: Loose::new(route.target),
            ..action
        },
        _ => action,
    }
}

/// Refuses an action that can never be carried out, and warns of one that cannot be yet.
pub fn check(
    caller: &Caller,
    action: &IntentAction,
    notify_agent: &str,
) -> Result<Option<String>, ToolRefusal> {
    let config = caller.context.config;
    if !action.notifies() {
        let has_actor = caller
            .settings
            .has_actor(&notify_agent.to_lowercase(), config);
        let warning =
            "no agent's actorFor setting has this notify_agent, so none will be shown the task";
        return Ok((!has_actor).then(|| warning.to_owned()));
    }
    match NotifyRoute::of(action, caller.settings, config) {
        Ok(_) => Ok(None),
        Err(why) if why.is_temporary() => Ok(Some(format!("it cannot be sent yet: {why}"))),
        Err(why) => Err(ToolRefusal::input(format_args!(
            "{why}; change channel or target, or leave both out"
        ))),
    }
}
