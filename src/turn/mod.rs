//! A turn: which agent, which conversation, who is speaking, who can read the reply and whose wish
//! it carries out.

mod audience;
mod context;
mod host_facts;
mod learned;
mod observer;
mod resolved;
mod rule;
mod runs;
mod transcript;

pub use self::audience::{Audience, Authority, Doubt};
pub use self::context::Context;
#[cfg(test)]
pub use self::context::call_at;
pub use self::host_facts::{Delivery, GATEWAY_CLIENT, HostFacts};
pub use self::learned::Learned;
pub use self::observer::{Arrival, Observer};
pub use self::resolved::Turn;
pub use self::runs::{Run, Runs};

/// Why hooks withhold what is personal, and what would change that.
pub const HOOKS_ALONE: &str = "hooks alone cannot tell who is speaking on a shared session; \
    install the plugin and set plugins.entries.intent-context.hooks.allowConversationAccess, \
    or set session.dmScope to \"per-channel-peer\"";

#[cfg(test)]
mod tests;
