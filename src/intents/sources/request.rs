//! An HTTP request from a source. Nothing here has `Debug`, because it holds the secret.

use super::source::ROUTE;
use crate::util::text;

/// What is known before the body is read.
pub struct Head {
    pub method: String,
    /// The path and the query.
    pub url: String,
    pub authorization: Option<String>,
    pub content_type: Option<String>,
    pub idempotency_key: Option<String>,
}

pub struct Post {
    pub head: Head,
    pub body: Vec<u8>,
    /// The text fields of a multipart body, which Node has read.
    pub form: Option<Vec<(String, String)>>,
}

impl Head {
    /// The name of the source that it claims to come from.
    pub fn source_name(&self) -> String {
        let (path, _) = self.path_and_query();
        let name = text::strip_prefix_any_case(path, ROUTE).unwrap_or_default();
        name.trim_end_matches('/').to_lowercase()
    }

    /// The one in the URL comes first, because a proxy may add a header of its own.
    pub fn secret(&self) -> String {
        let (_, query) = self.path_and_query();
        let mut pairs = form_urlencoded::parse(query.as_bytes());
        if let Some((_, secret)) = pairs.find(|(name, _)| name == "secret") {
            return secret.trim().to_owned();
        }
        let header = self.authorization.as_deref().unwrap_or_default();
        let token = text::strip_prefix_any_case(header, "Bearer ");
        token.unwrap_or_default().trim().to_owned()
    }

    fn path_and_query(&self) -> (&str, &str) {
        self.url.split_once('?').unwrap_or((&self.url, ""))
    }
}
