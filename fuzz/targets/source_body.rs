//! A source's body gives fields or a refusal, and the fields never hold its secret.
#![no_main]

use clawbrief::intents::sources::{Head, Post, body};

const SECRET: &str = "hunter2";
const CONTENT_TYPES: [&str; 4] = [
    "application/json",
    "application/x-www-form-urlencoded",
    "application/json; charset=utf-16le",
    "application/x-www-form-urlencoded; charset=\"iso-8859-1\"",
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for content_type in CONTENT_TYPES {
        let head = Head {
            method: "POST".into(),
            url: format!("/?secret={SECRET}"),
            authorization: None,
            content_type: Some(content_type.into()),
            idempotency_key: None,
        };
        let post = Post {
            head,
            body: bytes.to_vec(),
            form: None,
        };
        if let Ok(data) = body::data(&post) {
            assert!(data.is_object());
            assert!(!data.to_string().contains(SECRET));
        }
    }
});
