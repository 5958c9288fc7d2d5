//! Puts clawbrief where the host finds it, takes over from the extensions that it replaces, and undoes both.

pub mod discovery;
