//! Who may use the page in the Control UI.
//!
//! The host gives the tab's cookie to administrators alone. A request for the document that came
//! with that cookie earns a ticket, and each of the page's own requests must show one.

mod tickets;

use jiff::Timestamp;

use self::tickets::Tickets;
use crate::host::{Config, GatewayAuth, Unproven};
use crate::util::secret::Secret;

#[derive(Default)]
pub struct PageAccess {
    tickets: Tickets,
}

/// What decides about one request.
pub struct Visit<'a> {
    pub config: &'a Config,
    pub auth: GatewayAuth<'a>,
    /// Its `Authorization` header.
    pub authorization: Option<&'a str>,
    pub now: Timestamp,
}

#[derive(Debug, thiserror::Error)]
pub enum Closed {
    #[error(transparent)]
    Unproven(#[from] Unproven),
    #[error("It opens only from the Brief tab of the Control UI.")]
    NotFromTab,
    #[error("No ticket could be made: {0}.")]
    NoRandomness(getrandom::Error),
}

impl PageAccess {
    /// A ticket, for a request that the host has let through to the document.
    pub fn open(&self, visit: &Visit) -> Result<Secret, Closed> {
        visit.auth.proves_administrator(visit.config)?;
        // The host also lets in the token of any paired device, even one that may only read.
        // Without this header, only the cookie can have opened the route.
        if visit.authorization.is_some() {
            return Err(Closed::NotFromTab);
        }
        let ticket = self.tickets.issue(visit.auth.fingerprint(), visit.now);
        ticket.map_err(Closed::NoRandomness)
    }

    /// Whether a request for an operation has a good ticket.
    pub fn admits(&self, visit: &Visit) -> bool {
        let header = visit.authorization.unwrap_or_default();
        let Some(ticket) = header.strip_prefix("Bearer ") else {
            return false;
        };
        let auth = visit.auth.fingerprint();
        visit.auth.proves_administrator(visit.config).is_ok()
            && self.tickets.accept(ticket, &auth, visit.now)
    }
}
