//! From the check of a tool call to what the host is told, and what an owner hears of a refusal.

use serde_json::Value;

use super::calls::{Allowed, ToolCall};
use super::chat_command::{self, ListChange};
use super::check::Check;
use super::notices::Notice;
use super::refusal::{Refusal, settled};
use super::settings::grantable;
use crate::history::Grant;
use crate::identity::Identity;
use crate::util::event_loop::{self, WouldBlock};
use crate::util::text;

/// The most that the host shows of a request for approval.
const MAX_DESCRIPTION: usize = 256;

#[derive(Debug)]
pub enum Ruling {
    Allow,
    /// Allowed with these arguments.
    Rewrite(Value),
    Refuse {
        reason: String,
        notice: Option<Notice>,
    },
    /// Allowed if an owner approves. `reason` is for when none answers.
    Ask {
        title: String,
        description: String,
        reason: String,
        subject: String,
        always: ListChange,
    },
}

impl Check<'_> {
    /// `answer` gives what a memory tool would find in the reader's view, and may wait.
    pub fn rule_on(
        &self,
        call: &ToolCall,
        answer: impl FnOnce() -> String,
    ) -> Result<Ruling, WouldBlock> {
        let refusal = match settled(self.check_call(call))? {
            Ok(Allowed::AnswerFromView) => {
                event_loop::may_block()?;
                return Ok(Ruling::Refuse {
                    reason: answer(),
                    notice: None,
                });
            }
            Ok(Allowed::Runs(arguments)) if call.arguments.as_object() == Some(&arguments) => {
                return Ok(Ruling::Allow);
            }
            Ok(Allowed::Runs(arguments)) => return Ok(Ruling::Rewrite(arguments.into())),
            Err(refusal) => refusal,
        };
        let tool = match &refusal {
            Refusal::NotGranted(tool) => grantable(tool),
            _ => None,
        };
        let wanted = tool.zip(self.askers().next());
        let ruling = match &wanted {
            Some((tool, (_, who))) => self.refer_to_owner(call, &refusal, tool, who)?,
            None => Ruling::Refuse {
                reason: refusal.for_model(None),
                notice: None,
            },
        };
        let grant = wanted.map(|(tool, (_, who))| Grant {
            who: who.to_string(),
            tool,
        });
        match (&ruling, grant) {
            (Ruling::Ask { subject, .. }, Some(grant)) => {
                let history = &self.guard.history;
                history.asked(self.call, subject, &call.name, grant);
            }
            (_, grant) => {
                self.log_refusal(&call.name, &refusal);
                self.record_refusal(&call.name, &refusal, grant);
            }
        }
        Ok(ruling)
    }

    /// A call's arguments stay out of the history, since the model may quote a message in them.
    pub(super) fn record_refusal(&self, what: &str, refusal: &Refusal, grant: Option<Grant>) {
        let history = &self.guard.history;
        history.refusal(self.call, what, refusal.to_string(), grant);
    }

    pub(super) fn log_refusal(&self, what: &str, refusal: &Refusal) {
        let what = text::snippet(what, 64);
        let audience = &self.call.turn.audience;
        let more = match (refusal, self.askers().next()) {
            (Refusal::Fault(cause), _) => format!(" ({cause})"),
            (Refusal::NotGranted(tool), Some((_, who))) => {
                format!("; `{}` grants it", step(tool, who))
            }
            _ => String::new(),
        };
        self.guard.log.info(format_args!(
            "refused {what} for {audience}: {refusal}{more}"
        ));
    }

    /// Strangers, and runs that nobody is waiting for, do not get to disturb an owner.
    fn refer_to_owner(
        &self,
        call: &ToolCall,
        refusal: &Refusal,
        tool: &str,
        who: &Identity,
    ) -> Result<Ruling, WouldBlock> {
        let step = step(tool, who);
        let reason = refusal.for_model(Some(&format!("An owner can allow it by sending: {step}")));
        let notices = &self.guard.notices;
        let subject = self.call.gateway_key(format_args!("{tool} {who}"));
        let may_disturb = self.call.turn.attended && notices.is_due(&subject, self.call.clock.now);
        if !may_disturb || !self.is_known()? {
            return Ok(Ruling::Refuse {
                reason,
                notice: None,
            });
        }
        let request = text::one_line(&call.arguments.to_string());
        // An owner must see the whole of what she approves. A message has attachments to check too.
        let can_ask = self.call.config.can_ask_owner(who.channel())
            && text::len(&request) <= MAX_DESCRIPTION
            && tool != "message";
        if !can_ask {
            let text =
                format!("I did not use the tool {tool} for {who}. To allow it, send: {step}");
            return Ok(Ruling::Refuse {
                reason,
                notice: notices.once(self.call, &subject, &text),
            });
        }
        Ok(Ruling::Ask {
            title: text::snippet(&format!("Let {who} use {}?", call.name), 80),
            description: request,
            always: chat_command::granting(self.call.config, tool, who.as_str()),
            reason,
            subject,
        })
    }
}

fn step(tool: &str, who: &Identity) -> String {
    format!("/brief allow {tool} {who}")
}
