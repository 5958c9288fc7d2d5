//! Times the model alone, for `bench/transformers/race.js`.  Usage: time <model.bin> <source> <JSON>
//! The JSON file has `queries` and `passages`. It prints the times and each query's vector.

#![allow(clippy::disallowed_methods, reason = "it never runs in a gateway")]

use std::io::{self, Read, Seek, SeekFrom};
use std::time::Instant;

use clawbrief_encoder::Encoder;

#[derive(serde::Deserialize)]
struct Texts {
    queries: Vec<String>,
    passages: Vec<String>,
}

fn milliseconds(since: Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1000.0
}

fn main() -> io::Result<()> {
    let args: Vec<_> = std::env::args().collect();
    let texts: Texts = serde_json::from_slice(&std::fs::read(&args[3])?)?;
    let file = std::fs::File::open(&args[1])?;
    let read_at = |buffer: &mut [u8], offset| {
        (&file).seek(SeekFrom::Start(offset))?;
        (&file).read_exact(buffer)
    };

    let began = Instant::now();
    let encoder = Encoder::read(&args[2], &read_at, file.metadata()?.len())?;
    let load_ms = milliseconds(began);

    let mut query_ms = Vec::new();
    let mut vectors = Vec::new();
    for query in &texts.queries {
        let began = Instant::now();
        vectors.push(encoder.embed(&read_at, &[query])?[0].to_vec());
        query_ms.push(milliseconds(began));
    }

    let passages: Vec<_> = texts.passages.iter().map(String::as_str).collect();
    let began = Instant::now();
    encoder.embed(&read_at, &passages)?;
    let result = serde_json::json!({
        "indexMs": milliseconds(began),
        "loadMs": load_ms,
        "queryMs": query_ms,
        "vectors": vectors,
    });
    println!("{result}");
    Ok(())
}
