//! A random secret, of which only a hash is kept.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

/// It has no `Debug` and no `Display`, so that it cannot slip into a log line.
#[derive(Serialize)]
pub struct Secret(String);

/// SHA-256. A secret has 256 random bits, so a slow hash would add nothing.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fingerprint(String);

impl Secret {
    /// Its characters need no escaping in a URL, a shell or YAML.
    /// `prefix` lets a person, or a scanner of repositories, tell what the secret is for.
    pub fn random(prefix: &str) -> Result<Self, getrandom::Error> {
        let mut bytes = [0_u8; 32];
        getrandom::fill(&mut bytes)?;
        let digits: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        Ok(Self([prefix, &digits].concat()))
    }

    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl Fingerprint {
    pub fn of(text: &str) -> Self {
        Self(BASE64_STANDARD.encode(Sha256::digest(text)))
    }

    /// Takes the same time wherever the two differ.
    pub fn matches(&self, other: &Self) -> bool {
        self.0.as_bytes().ct_eq(other.0.as_bytes()).into()
    }
}
