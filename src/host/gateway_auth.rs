//! How people sign in to the gateway, and whether that lets a plugin's page know an administrator.

use serde_json::Value;

use super::config::Config;
use crate::util::json::items;
use crate::util::secret::Fingerprint;

/// `gateway.auth` as JSON. It holds secrets, so it is no part of the [`Config`] that is kept.
pub struct GatewayAuth<'a>(pub &'a str);

/// Why somebody who reaches a plugin's page need not be an administrator.
#[derive(Debug, thiserror::Error)]
pub enum Unproven {
    #[error(
        "People sign in to this gateway through a trusted proxy, and OpenClaw then cannot prove \
         to a page that its visitor is an administrator."
    )]
    TrustedProxy,
    #[error(
        "This gateway gives some people limited rights, and OpenClaw then cannot prove to a page \
         that its visitor is an administrator."
    )]
    LimitedRoles,
    #[error("This gateway asks for no token or password, so anybody could be its visitor.")]
    NoSecret,
}

impl GatewayAuth<'_> {
    pub fn proves_administrator(&self, config: &Config) -> Result<(), Unproven> {
        let auth: Value = serde_json::from_str(self.0).map_err(|_| Unproven::NoSecret)?;
        match auth["mode"].as_str() {
            // Without a mode the host takes whichever secret it has, or makes a token.
            None | Some("token" | "password") => {}
            Some("trusted-proxy") => return Err(Unproven::TrustedProxy),
            Some(_) => return Err(Unproven::NoSecret),
        }
        let is_limited = |scopes| items(scopes).iter().all(|scope| scope != "operator.admin");
        let mut identities = auth["identityScopes"].as_object().into_iter().flatten();
        if config.household.has_guests || identities.any(|(_, scopes)| is_limited(scopes)) {
            return Err(Unproven::LimitedRoles);
        }
        Ok(())
    }

    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of(self.0)
    }
}
