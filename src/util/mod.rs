//! What knows nothing of the product.

pub mod caches;
pub mod command_name;
pub mod event_loop;
pub mod fold;
pub mod json;
pub mod log;
pub mod rate;
pub mod recent;
pub mod secret;
pub mod tasks;
pub mod text;
pub mod threads;
pub mod time;
