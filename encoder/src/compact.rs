//! The model's compact form, which is one file:
//!
//! | Part | Holds |
//! |---|---|
//! | Header | `MAGIC`, `FORMAT`, the source's checksum, the body's length and checksum |
//! | Body | The tokenizer and the network, which are read into memory |
//! | Word table | A row for each token, which is read when a text has that token |

use std::io::{self, Write};

use crate::bytes::{Reader, invalid};
use crate::network::{self, Network};
pub use crate::published::ReadAt;
use crate::published::Weights;
use crate::shape::DIMENSIONS;
use crate::tokenizer::{self, Tokenizer};
use crate::word_table::{self, TABLE_BYTES, WordTable};

const MAGIC: &[u8; 16] = b"clawbrief model\n";
const FORMAT: u32 = 1;
const HEADER_BYTES: usize = MAGIC.len() + 4 * size_of::<u32>();
/// Texts go through the network together until they have this many tokens. Each layer's weights
/// are then fetched once for all of them, and their states still fit the CPU's cache.
const BATCH_TOKENS: usize = 384;

/// Writes the compact form of `model.safetensors` and `tokenizer.json`, whose checksums the caller
/// has checked. `source` names them, and `Encoder::read` takes the file under no other name.
pub fn convert(
    source: &str,
    weights: ReadAt,
    tokenizer_json: &[u8],
    out: &mut dyn Write,
) -> io::Result<()> {
    let weights = Weights::open(weights)?;
    let mut body = Vec::new();
    tokenizer::convert(tokenizer_json, &mut body)?;
    network::convert(&weights, &mut body)?;
    let source = crc32fast::hash(source.as_bytes());
    out.write_all(MAGIC)?;
    for number in [FORMAT, source, body.len() as u32, crc32fast::hash(&body)] {
        out.write_all(&number.to_le_bytes())?;
    }
    out.write_all(&body)?;
    word_table::convert(&weights, out)
}

/// Wherever a method takes `file`, it is the one that the encoder was read from.
pub struct Encoder {
    tokenizer: Tokenizer,
    network: Network,
    words: WordTable,
}

impl Encoder {
    pub fn read(source: &str, file: ReadAt, file_bytes: u64) -> io::Result<Self> {
        let body = read_body(source, file, file_bytes)?;
        let start = (HEADER_BYTES + body.len()) as u64;
        let mut body = Reader(&body);
        Ok(Self {
            tokenizer: Tokenizer::read(&mut body)?,
            network: Network::read(&mut body)?,
            words: WordTable { start },
        })
    }

    /// Reads all of the file, and fails if any of it is damaged.
    pub fn check(source: &str, file: ReadAt, file_bytes: u64) -> io::Result<()> {
        let start = (HEADER_BYTES + read_body(source, file, file_bytes)?.len()) as u64;
        WordTable { start }.check(file)
    }

    pub fn tokens(&self, text: &str) -> Vec<u32> {
        self.tokenizer.tokens(text)
    }

    /// For each text, the mean of its tokens' last states. The other texts have no bearing on it.
    pub fn embed(&self, file: ReadAt, texts: &[&str]) -> io::Result<Vec<[f32; DIMENSIONS]>> {
        let mut means = Vec::with_capacity(texts.len());
        let mut texts = texts.iter().peekable();
        while texts.peek().is_some() {
            let mut states = Vec::new();
            let mut lengths = Vec::new();
            while states.len() < BATCH_TOKENS * DIMENSIONS
                && let Some(text) = texts.next()
            {
                let tokens = self.tokens(text);
                lengths.push(tokens.len());
                for token in tokens {
                    self.words.append_row(file, token, &mut states)?;
                }
            }
            means.extend(self.network.run(states, &lengths));
        }
        Ok(means)
    }
}

fn read_body(source: &str, file: ReadAt, file_bytes: u64) -> io::Result<Vec<u8>> {
    let mut header = vec![0; file_bytes.min(HEADER_BYTES as u64) as usize];
    file(&mut header, 0)?;
    let mut header = Reader(&header);
    if header.bytes(MAGIC.len())? != MAGIC {
        return Err(invalid("it is not a model that clawbrief installed"));
    }
    let format = header.u32()?;
    if format != FORMAT {
        return Err(invalid(format!(
            "it has format {format}, and this version reads format {FORMAT}"
        )));
    }
    if header.u32()? != crc32fast::hash(source.as_bytes()) {
        return Err(invalid("it is not the model that this version uses"));
    }
    let body_bytes = header.u32()?;
    let expected = HEADER_BYTES as u64 + u64::from(body_bytes) + TABLE_BYTES;
    if file_bytes != expected {
        return Err(invalid(format!(
            "it has {file_bytes} bytes, and should have {expected}"
        )));
    }
    let mut body = vec![0; body_bytes as usize];
    file(&mut body, HEADER_BYTES as u64)?;
    if header.u32()? != crc32fast::hash(&body) {
        return Err(invalid("it is damaged: it does not match its checksum"));
    }
    Ok(body)
}
