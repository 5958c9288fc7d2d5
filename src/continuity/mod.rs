//! Continuity: where the agent left off, and what the vault knows.

pub mod recall;
