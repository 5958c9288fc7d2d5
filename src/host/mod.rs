//! All that mirrors OpenClaw. After an upgrade of the host, check each file against its source.
//!
//! - Ids and keys: `channel` has each channel's tables, and `session_key` reads a key.
//! - Files: `paths` finds the host's folders, `config_file` reads its config, and `discovery` finds
//!   its hooks and plugins.
//! - The config: `config` holds it. `agents`, `accounts`, `plugins`, `memory` and `sandbox` each
//!   read one section.
//! - People: `household` knows the `owners`, and `who_can_write` everybody else. `privileges`,
//!   `approvals`, `identity_links`, `listed` and `owner_faults` read the lists that name people.
//! - Signing in: `gateway_auth` says whether a page's visitor must be an administrator.
//! - Beyond the config: `observed` holds what messages have shown; `imsg` asks who is in a chat.
//! - Routing: `router` gives a message its agent and its session, and `owner_bindings` keeps an
//!   owner on the main one.
//! - Tools: `tools` has their names, `tool_paths` how they read a path, and `tool_policy` the
//!   settings that hide ours.
//! - Prompts: `prompt_wrappers` knows what the host puts around a person's words.
//! - Runtimes: `runtime` tells them apart, and `claude_code` knows what that program does unasked.
//! - Commands: `openclaw_cli` runs them, and knows the words of their errors. `command_line` says
//!   how they are typed.
//! - Releases: `version` names the newest that has been checked.

mod accounts;
mod agents;
mod approvals;
pub mod channel;
pub mod claude_code;
pub mod command_line;
mod config;
pub mod config_file;
pub mod discovery;
mod gateway_auth;
mod household;
mod identity_links;
mod imsg;
mod linked_number;
mod listed;
pub mod listener;
mod memory;
mod observed;
pub mod openclaw_cli;
mod owner_bindings;
mod owner_faults;
mod owners;
mod paths;
mod plugins;
mod privileges;
pub mod prompt_wrappers;
mod router;
mod runtime;
mod sandbox;
pub mod session_key;
pub mod silence;
mod stores;
pub mod tool_paths;
mod tool_policy;
pub mod tools;
pub mod version;
mod who_can_write;

pub use self::accounts::DEFAULT_ACCOUNT;
pub use self::agents::DEFAULT_AGENT;
pub use self::config::{Config, PLUGIN, PLUGIN_SETTINGS};
pub use self::gateway_auth::{GatewayAuth, Unproven};
pub use self::household::{Heartbeat, Household};
pub use self::memory::Remembering;
pub use self::observed::{ChatKind, Observed};
pub use self::owner_bindings::{OwnerBinding, owner_bindings};
pub use self::owner_faults::Mismatch;
pub use self::paths::HostPaths;
pub use self::plugins::{HOOKS_THAT_FAIL_OPEN, PluginBlock};
pub use self::privileges::PrivilegeList;
pub use self::runtime::{Runtime, RuntimeSigns};
pub use self::sandbox::Sandbox;
pub use self::stores::Store;
pub use self::tool_policy::{HiddenBy, HiddenTools};
pub use self::who_can_write::{DirectSender, OnMain, Openness};
