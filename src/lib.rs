//! clawbrief briefs an OpenClaw agent before each turn, and keeps each person's things to them.
//!
//! # Terms
//!
//! - The **host** is OpenClaw, and a **gateway** is its running process.
//! - An **identity** is `channel:id`, for a person or a room. A **profile** is the Markdown file of
//!   one person or room, with all their identities.
//! - A **run** is one go of the agent at a message. Its **host facts** are what the host said of
//!   it, and its **turn** is what follows from them.
//! - The **audience** of a turn is whoever can read the reply. Its **authority** is whose wish it
//!   carries out.
//! - An **owner** is named by the host's config, or is an administrator whom it links to a
//!   sender. The **operator** is an audience of owners only.
//! - A **part** is profiles, recall, continuity or intents. Each offers **sections** of text, which
//!   together are the turn's **briefing**.
//! - A **note** is a Markdown file that recall searches, and a **vault** is ClawVault's folder of
//!   them.
//! - A **fact** is a line that somebody has had the agent remember about them.
//! - A reader's **view** is their own profile and facts, and the notes shared with them. **Hidden
//!   text** is left out of all but a person's own profile.
//! - The **guard** holds the host's own prompts and tools to that view.
//! - A **recap** repeats a conversation's last messages after a reset.
//! - An **intent** waits for an event, and then sends a message or leaves a task. A **source** is
//!   a sensor or a service that posts events of one type.
//!
//! # Layers
//!
//! Each group below uses only the groups above it. `docs/internals/architecture.md` has the
//! invariants, and says where a change belongs. Only napi and `fuzz/` need public modules.

#![cfg_attr(test, allow(clippy::disallowed_methods))]

// Text, time, the log and threads.
pub mod util;

// Files, and ids.
#[expect(clippy::disallowed_methods, reason = "it guards these calls")]
mod disk;
pub mod identity;

// The YAML at the top of a Markdown file.
pub mod frontmatter;

// What others may not see of a file, and how settings are read.
pub mod hidden;
mod settings;

// All that mirrors OpenClaw: the folder to check when it has a new version.
pub mod host;

// Who can read a reply, and what they are told.
mod briefing;
pub mod turn;

// ClawVault's formats.
mod vault;

// The parts, which never use each other.
mod continuity;
pub mod intents;
pub mod profiles;
mod recall;

// What each turn was told, and what it was refused.
mod history;

// Keeps the host's own prompts and tools to what the parts would show.
mod guard;
// Who may use the page in the Control UI.
mod page_access;

// One method for each thing that the host asks; and installing.
mod engine;
#[allow(clippy::disallowed_methods, reason = "it never runs in a gateway")]
mod install;

// The command line and the page's operations, on that same engine.
#[allow(clippy::disallowed_methods, reason = "it never runs on the event loop")]
mod cli;

// The only code that knows napi.
pub mod binding;

// For `bench/fit.js`.
pub use recall::Study;

// For `fuzz/`.
pub use history::Entry as HistoryEntry;
pub use recall::{Note, Others, cache_format};

/// Property tests try the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config {
        cases: 2_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
