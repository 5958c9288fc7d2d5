//! Messages that wait for a person's next direct turn.
//!
//! - `message` is one of them, and `store` is the file that holds them all.
//! - `telling` gives them to a turn, and clears them once that has finished.
//! - `nicks` knows who has just spoken on IRC, where a notification for anybody else waits here.

mod message;
mod nicks;
mod sent_for;
mod store;
mod telling;

pub use self::message::{LeftMessage, MAX_TEXT, Standing};
pub use self::nicks::{Nicks, nick_of};
pub use self::sent_for::SentFor;
pub use self::store::{MessageStore, NotLeft};
pub use self::telling::{Telling, direct_reader};
