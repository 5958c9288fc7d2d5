//! Takes notifications from `triggered` through `sending` to what became of them. JavaScript does
//! the sending itself, between two passes, while no lock is held.

mod file_pass;
mod firing_write;
mod held_back;
mod in_flight;
mod marker;
mod message;
mod notifier;
mod route;

pub use self::in_flight::{ClaimedSend, Notification, SendOutcome};
pub use self::message::{MAX_MESSAGE, message, placeholders};
pub use self::notifier::{Notifier, PassResult, SenderPresence};
pub use self::route::{NotifyRoute, channel_in, goes_to, is_chat};
