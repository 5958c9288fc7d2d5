//! The route to which sources post their events.

use std::collections::HashMap;

use napi::bindgen_prelude::*;
use napi_derive::napi;
use serde_json::json;

use super::task::{self, Answer};
use super::{Clawbrief, failure};
use crate::intents::sources::{Accepted, EventRefusal, Head, Post, body};

#[napi(object, object_to_js = false)]
pub struct EventHead {
    pub method: String,
    /// The path and the query.
    pub url: String,
    pub authorization: Option<String>,
    pub content_type: Option<String>,
    pub idempotency_key: Option<String>,
}

#[napi(object, object_to_js = false)]
pub struct EventPost {
    pub head: EventHead,
    pub body: Buffer,
    /// The text fields of a multipart body.
    pub form: Option<Vec<(String, String)>>,
}

#[napi(object, object_from_js = false)]
pub struct SourceAnswer {
    pub status: u32,
    pub headers: HashMap<String, String>,
    pub json: String,
    /// Whether there may be something new to send.
    pub has_fired: bool,
}

/// A request whose body may be read.
#[napi(object, object_from_js = false)]
pub struct EventAdmission {
    pub source: String,
    /// Reading may stop once the body is longer.
    pub max_bytes: u32,
}

#[napi]
impl Clawbrief {
    /// Checks a request's secret, and counts it against its source's limit.
    #[napi(
        catch_unwind,
        ts_return_type = "EventAdmission | SourceAnswer | Promise<EventAdmission | SourceAnswer>"
    )]
    pub fn admit_event<'env>(
        &self,
        env: &'env Env,
        config: Option<String>,
        head: EventHead,
    ) -> Result<Answer<'env, Either<EventAdmission, SourceAnswer>>> {
        let setup = self.engine.setup(config.as_deref()).map_err(failure)?;
        let engine = self.engine.clone();
        let head = head.into();
        task::read(env, move || {
            Ok(match engine.admit_event(&setup, &head)? {
                Ok(source) => Either::A(EventAdmission {
                    source,
                    max_bytes: body::MAX_BYTES as u32,
                }),
                Err(refusal) => Either::B(refusal.into()),
            })
        })
    }

    /// Takes in requests that were admitted for `source`. Resolves to an answer for each, once they
    /// are on disk.
    #[napi(catch_unwind, ts_return_type = "Promise<SourceAnswer[]>")]
    pub fn receive_events<'env>(
        &self,
        env: &'env Env,
        config: Option<String>,
        source: String,
        posts: Vec<EventPost>,
    ) -> Result<Object<'env>> {
        let setup = self.engine.setup(config.as_deref()).map_err(failure)?;
        let engine = self.engine.clone();
        let posts: Vec<_> = posts.into_iter().map(Post::from).collect();
        task::spawn_write(env, move || {
            let results = engine.receive_events(&setup, &source, &posts).into_iter();
            let answers = results.map(|result| result.map_or_else(Into::into, Into::into));
            Ok(answers.collect::<Vec<SourceAnswer>>())
        })
    }
}

impl From<EventHead> for Head {
    fn from(head: EventHead) -> Self {
        Self {
            method: head.method,
            url: head.url,
            authorization: head.authorization,
            content_type: head.content_type,
            idempotency_key: head.idempotency_key,
        }
    }
}

impl From<EventPost> for Post {
    fn from(post: EventPost) -> Self {
        Self {
            head: post.head.into(),
            body: post.body.to_vec(),
            form: post.form,
        }
    }
}

impl From<Accepted> for SourceAnswer {
    fn from(accepted: Accepted) -> Self {
        let Accepted {
            triggered,
            is_duplicate,
            ..
        } = accepted;
        Self {
            status: 200,
            headers: HashMap::new(),
            json: json!({ "ok": true, "triggered": triggered, "duplicate": is_duplicate })
                .to_string(),
            has_fired: triggered > 0 && !is_duplicate,
        }
    }
}

impl From<EventRefusal> for SourceAnswer {
    fn from(refusal: EventRefusal) -> Self {
        let header = refusal.http_header();
        let header = header.map(|(name, value)| (name.to_owned(), value.to_owned()));
        Self {
            status: refusal.http_status(),
            headers: HashMap::from_iter(header),
            json: json!({ "ok": false, "error": refusal.to_string() }).to_string(),
            has_fired: false,
        }
    }
}
