//! Why an event is refused. The sender reads these, so none names a file or quotes the request.

use crate::disk;
use crate::util::log::Log;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EventRefusal {
    #[error("send an event with POST")]
    Method,
    #[error(
        "the secret is missing or wrong; send it as `Authorization: Bearer <secret>`, or as \
         `?secret=<secret>` after the URL"
    )]
    WrongSecret,
    #[error("this secret can only post to {0}")]
    OtherSource(String),
    #[error("the secret is missing or wrong, as too many have been; the right one still works")]
    TooManyAttempts,
    #[error("this source posts more than {0} events a second")]
    TooFrequent(u32),
    #[error("the body has more than {0} bytes")]
    TooLarge(usize),
    #[error("{0}")]
    Body(String),
    #[error("this Idempotency-Key was used for other data; give each event a key of its own")]
    ReusedKey,
    #[error("the event cannot be stored just now; the gateway's log says why")]
    Store,
}

impl EventRefusal {
    /// Only the log is told of `error`.
    pub fn of_store(log: &Log, error: disk::Error) -> Self {
        log.warn_once(format_args!("an event cannot be stored: {error}"));
        Self::Store
    }

    pub fn http_status(&self) -> u32 {
        match self {
            Self::Body(_) => 400,
            Self::WrongSecret | Self::OtherSource(_) => 401,
            Self::Method => 405,
            Self::TooLarge(_) => 413,
            Self::ReusedKey => 422,
            Self::TooManyAttempts | Self::TooFrequent(_) => 429,
            Self::Store => 503,
        }
    }

    /// The header that belongs with its status.
    pub fn http_header(&self) -> Option<(&'static str, &'static str)> {
        match self {
            Self::WrongSecret | Self::OtherSource(_) => Some(("WWW-Authenticate", "Bearer")),
            Self::Method => Some(("Allow", "POST")),
            Self::TooFrequent(_) => Some(("Retry-After", "1")),
            Self::TooManyAttempts | Self::Store => Some(("Retry-After", "10")),
            Self::Body(_) | Self::TooLarge(_) | Self::ReusedKey => None,
        }
    }
}
