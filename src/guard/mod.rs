//! The guard: keeps the host's own prompts and tools from showing one person's things to another.
//! It never touches the operator.
//!
//! `calls` holds the rule for each kind of tool in `tools`, and asks `files` about each path.
//! `screen` filters what an unbounded tool returns, `prompt` what the model is sent, `reply` what
//! it attaches, and `arrivals` and `requests` who and what gets a run at all. `runtimes` adds
//! the rules for a runtime that has tools of its own.

pub mod arrivals;
mod calls;
pub mod chat_command;
mod check;
mod copies;
mod files;
mod layout;
mod media;
mod message;
pub mod notices;
pub mod prompt;
mod refusal;
mod reply;
mod requests;
mod results;
mod rulings;
mod runtimes;
mod screen;
mod settings;
mod summary;

pub use self::calls::ToolCall;
pub use self::check::{Check, Guard};
pub use self::copies::remove_copies;
pub use self::files::Reading;
pub use self::layout::{Folders, owners_paths};
pub use self::message::speaks_in_chat;
pub use self::refusal::{Refusal, settled};
pub use self::results::Screened;
pub use self::rulings::Ruling;
pub use self::runtimes::Limit;
pub use self::settings::Settings;
pub use self::summary::ToolRule;
