//! Who may use the page in the Control UI.

use jiff::Timestamp;
use napi::bindgen_prelude::*;
use napi_derive::napi;

use super::{Clawbrief, failure};
use crate::host::{Config, GatewayAuth};
use crate::page_access::Visit;

#[napi(object, object_to_js = false)]
pub struct PageVisit {
    pub config: String,
    /// `gateway.auth` as JSON.
    pub auth: String,
    /// The request's `Authorization` header.
    pub authorization: Option<String>,
}

/// What the page starts with: a ticket, or the reason why it is closed.
#[napi(object, object_from_js = false)]
pub struct PageStart {
    pub ticket: Option<String>,
    pub closed: Option<String>,
    /// Our command, as it must be typed.
    pub command: String,
}

#[napi]
impl Clawbrief {
    /// Judges a request that the host has let through to the page's document.
    #[napi(catch_unwind)]
    pub fn open_page(&self, visit: PageVisit) -> Result<PageStart> {
        let setup = self.engine.setup(Some(&visit.config)).map_err(failure)?;
        let ticket = self.engine.page_access.open(&visit.now(&setup.config));
        Ok(PageStart {
            closed: ticket.as_ref().err().map(ToString::to_string),
            ticket: ticket.ok().map(|ticket| ticket.expose().to_owned()),
            command: setup.config.own_command(),
        })
    }

    /// Whether a request for one of the page's operations has a good ticket.
    #[napi(catch_unwind)]
    pub fn has_ticket(&self, visit: PageVisit) -> Result<bool> {
        let setup = self.engine.setup(Some(&visit.config)).map_err(failure)?;
        Ok(self.engine.page_access.admits(&visit.now(&setup.config)))
    }
}

impl PageVisit {
    fn now<'a>(&'a self, config: &'a Config) -> Visit<'a> {
        Visit {
            config,
            auth: GatewayAuth(&self.auth),
            authorization: self.authorization.as_deref(),
            now: Timestamp::now(),
        }
    }
}
