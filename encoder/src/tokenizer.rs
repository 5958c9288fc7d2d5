//! Splits text into the likeliest pieces of a Unigram vocabulary.
//!
//! The pieces are stored in order and searched as they are, so nothing is built at load.

use std::io;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use spm_precompiled::Precompiled;

use crate::bytes::{Reader, invalid, put_counted};
use crate::shape::MAX_TOKENS;

const START: u32 = 0;
const END: u32 = 2;
const UNKNOWN: u32 = 3;
/// How much less likely than the rarest piece an unknown character is.
const UNKNOWN_PENALTY: f64 = 10.0;
const WORD_START: char = '▁';
/// More than the tokens can hold, since no piece is over 48 bytes. It bounds the work on a text.
const MAX_TEXT_BYTES: usize = 64 * MAX_TOKENS;

#[derive(Deserialize)]
struct Published {
    added_tokens: Vec<Mark>,
    normalizer: Normalizer,
    model: Unigram,
}

#[derive(Deserialize)]
struct Mark {
    id: u32,
}

#[derive(Deserialize)]
struct Normalizer {
    precompiled_charsmap: String,
}

#[derive(Deserialize)]
struct Unigram {
    vocab: Vec<(String, f64)>,
}

/// The model's own marks are left out, so that `<s>` in a note is text like any other.
pub fn convert(json: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
    let published: Published = serde_json::from_slice(json)?;
    let character_map = BASE64_STANDARD.decode(&published.normalizer.precompiled_charsmap);
    put_counted(out, &character_map.map_err(invalid)?);
    let mut pieces: Vec<_> = (0..).zip(published.model.vocab).collect();
    pieces.retain(|(token, _)| published.added_tokens.iter().all(|mark| mark.id != *token));
    pieces.sort_by(|(_, (one, _)), (_, (other, _))| one.cmp(other));
    let spellings: String = pieces.iter().map(|(_, (text, _))| &text[..]).collect();
    put_counted(out, spellings.as_bytes());
    for (token, (text, score)) in pieces {
        out.push(text.len() as u8);
        out.extend(token.to_le_bytes());
        out.extend(score.to_le_bytes());
    }
    Ok(())
}

struct Piece {
    /// Where it is in `spellings`.
    start: u32,
    end: u32,
    token: u32,
    /// The logarithm of its likelihood.
    score: f64,
}

pub struct Tokenizer {
    normalizer: Precompiled,
    spellings: Vec<u8>,
    /// In the order of their spellings.
    pieces: Vec<Piece>,
    unknown_score: f64,
}

/// The likeliest split of a word up to some place, by its last piece.
#[derive(Clone, Copy)]
struct Split {
    score: f64,
    last_start: usize,
    last_token: u32,
}

impl Tokenizer {
    pub fn read(body: &mut Reader) -> io::Result<Self> {
        let normalizer = Precompiled::from(body.counted()?).map_err(invalid)?;
        let spellings = body.counted()?.to_vec();
        let mut pieces = Vec::new();
        let mut start = 0;
        while (start as usize) < spellings.len() {
            let end = start + u32::from(u8::from_le_bytes(body.array()?));
            pieces.push(Piece {
                start,
                end,
                token: body.u32()?,
                score: f64::from_le_bytes(body.array()?),
            });
            start = end;
        }
        let rarest = pieces.iter().map(|piece| piece.score).fold(0.0, f64::min);
        Ok(Self {
            normalizer,
            spellings,
            pieces,
            unknown_score: rarest - UNKNOWN_PENALTY,
        })
    }

    /// The first of the text's tokens, between the marks for its start and end.
    pub fn tokens(&self, text: &str) -> Vec<u32> {
        let text = &text[..text.floor_char_boundary(MAX_TEXT_BYTES)];
        let text = self.normalizer.normalize_string(text);
        let words = text.split_whitespace();
        let tokens = words.flat_map(|word| self.split(&format!("{WORD_START}{word}")));
        let kept = tokens.take(MAX_TOKENS - 2);
        [START].into_iter().chain(kept).chain([END]).collect()
    }

    fn split(&self, word: &str) -> Vec<u32> {
        let unreached = Split {
            score: f64::NEG_INFINITY,
            last_start: 0,
            last_token: UNKNOWN,
        };
        let mut best = vec![unreached; word.len() + 1];
        best[0].score = 0.0;
        for (start, character) in word.char_indices() {
            let score_so_far = best[start].score;
            let mut offer = |length: usize, token, score: f64| {
                if score_so_far + score > best[start + length].score {
                    best[start + length] = Split {
                        score: score_so_far + score,
                        last_start: start,
                        last_token: token,
                    };
                }
            };
            offer(character.len_utf8(), UNKNOWN, self.unknown_score);
            for piece in self.pieces_that_begin(&word[start..]) {
                offer(self.spelling(piece).len(), piece.token, piece.score);
            }
        }
        let mut tokens = Vec::new();
        let mut end = word.len();
        while end > 0 {
            tokens.push(best[end].last_token);
            end = best[end].last_start;
        }
        tokens.reverse();
        tokens.dedup_by(|one, other| *one == UNKNOWN && *other == UNKNOWN);
        tokens
    }

    fn pieces_that_begin(&self, text: &str) -> impl Iterator<Item = &Piece> {
        let mut later = &self.pieces[..];
        let ends = text.char_indices().map(|(at, c)| at + c.len_utf8());
        ends.map_while(move |end| {
            let prefix = &text.as_bytes()[..end];
            later = &later[later.partition_point(|piece| self.spelling(piece) < prefix)..];
            let next = later.first()?;
            let rest = self.spelling(next).strip_prefix(prefix)?;
            Some(rest.is_empty().then_some(next))
        })
        .flatten()
    }

    fn spelling(&self, piece: &Piece) -> &[u8] {
        &self.spellings[piece.start as usize..piece.end as usize]
    }
}
