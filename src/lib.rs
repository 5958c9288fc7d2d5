//! clawbrief briefs an OpenClaw agent before each turn. Each group of modules uses only the groups
//! above it; `docs/architecture.md` has the invariants. Only napi and `fuzz/` need public modules,
//! and in the others the compiler finds what is unused.

// Plain values, with no I/O.
mod briefing;
mod channel;
pub mod config;
pub mod frontmatter;
pub mod hidden;
pub mod identity;
mod log;
mod recent;
pub mod session_key;
mod text;
pub mod time;
pub mod turn;

// Files, threads, and what the engine hands to a part.
mod caches;
mod call;
mod disk;
mod threads;

// The parts, which never import each other.
mod continuity;
pub mod intents;
pub mod profiles;

// Keeps the host's own prompts and tools to what the parts would show.
mod guard;

// Owns the caches, with one method for each thing that the host asks.
mod engine;

// Installing, and finding what is installed.
mod install;

// The command line, on that same engine.
mod cli;

// The only code that knows napi.
pub mod binding;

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
