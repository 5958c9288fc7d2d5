//! Splits text into the words that are searched: a note's by `searched`, a question's by `all`.

use unicode_normalization::char::is_combining_mark;

use super::function_words::Languages;
use super::unspaced::Run;
pub use super::unspaced::Script;
use crate::util::fold::fold;

/// Anything longer is a hash or encoded data, which nobody types.
const MAX_WORD_BYTES: usize = 64;
const APOSTROPHES: [char; 2] = ['\'', '’'];

#[derive(Clone, Copy)]
pub struct FoldedWord<'a> {
    /// In lower case, without accents, an elided article or a possessive ending.
    pub text: &'a str,
    /// Where it starts, in bytes.
    pub at: usize,
    pub capital: bool,
    /// Those in which it is a function word.
    pub function_in: Languages,
    /// Those that the text around it is taken to be in.
    pub languages: Languages,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum TextKind {
    Note,
    Question,
}

/// Visits the words of a note that are indexed: all but the function words of English and Chinese.
/// After words of another language those of English stay too: "un but", "a las once".
pub fn searched(text: &str, mut visit: impl FnMut(FoldedWord)) {
    let mut foreign_lead = 0;
    split(text, TextKind::Note, |word| {
        let is_english = word.function_in.meets(Languages::ENGLISH);
        if !is_english || foreign_lead > 0 || may_be_name(word) {
            visit(word);
        }
        if word.function_in == Languages::ENGLISH {
            foreign_lead -= 1;
        } else if !is_english && !word.function_in.is_empty() {
            foreign_lead += 1;
        }
    });
}

/// Visits every word of a question, which knows the question's language. Scripts without spaces
/// give each pair of characters, and Han each character too.
pub fn all(text: &str, mut visit: impl FnMut(FoldedWord)) {
    let mut signs = Vec::new();
    split(text, TextKind::Question, |word| {
        // Further on, a capital shows a name: "Ben", "Dan".
        if signs.is_empty() || !word.capital || word.function_in.meets(Languages::ENGLISH) {
            signs.push(word.function_in);
        }
    });
    let languages = Languages::of_question(&signs);
    split(text, TextKind::Question, |word| {
        visit(FoldedWord { languages, ..word });
    });
}

/// Whether a word from `all` is a content word, and no function word of its question's language.
/// The caller clears `capital` where it shows no name, as at a sentence's start.
pub fn is_searched(word: FoldedWord) -> bool {
    let own = word.languages.with(Languages::NOT_LATIN);
    !word.function_in.meets(own) || may_be_name(word)
}

fn may_be_name(word: FoldedWord) -> bool {
    // Titles give any English word a capital.
    let is_english = word.function_in.meets(Languages::ENGLISH);
    word.capital && (!is_english || matches!(word.text, "will" | "may" | "can"))
}

fn split(text: &str, kind: TextKind, mut visit: impl FnMut(FoldedWord)) {
    let mut buffer = String::new();
    let mut at = 0;
    while let Some(first) = text[at..].chars().next() {
        if !first.is_alphanumeric() {
            at += first.len_utf8();
            continue;
        }
        let rest = &text[at..];
        let script = Script::of(first);
        let plain = rest.bytes().take_while(u8::is_ascii_alphanumeric).count();
        let mut run = &rest[..run_length(rest, plain, script)];
        let mut spaced = |written: &str, at| {
            let text = fold(written, &mut buffer);
            if !text.is_empty() && written.len() <= MAX_WORD_BYTES {
                visit(FoldedWord {
                    text,
                    at,
                    capital: written.starts_with(char::is_uppercase),
                    function_in: Languages::of_word(written, text),
                    languages: Languages::ENGLISH,
                });
            }
        };
        if script != Script::Spaced {
            pairs(text, at, run, kind, &mut visit);
        } else if let Some(tail) = hyphenated_tail(run, &rest[run.len()..]) {
            spaced(&[run, tail].concat(), at);
            // "bike" finds "e-bike".
            if kind == TextKind::Note && tail.len() > 2 {
                spaced(tail, at + run.len() + 1);
            }
            run = &rest[..run.len() + 1 + tail.len()];
        } else if run.len() == plain {
            spaced(run, at);
        } else {
            spaced(without_clitics(run), at);
        }
        at += run.len();
    }
}

/// `text` starts with `plain` ASCII letters and digits.
fn run_length(text: &str, plain: usize, script: Script) -> usize {
    let is_letter = |c: char| c.is_alphabetic() && Script::of(c) == script;
    let continues = |c: char| {
        (c.is_alphanumeric() && Script::of(c) == script) || (!c.is_ascii() && is_combining_mark(c))
    };
    let joins = |at: usize, c: char| {
        APOSTROPHES.contains(&c)
            && script == Script::Spaced
            && text[at + c.len_utf8()..].starts_with(is_letter)
    };
    let mut rest = text[plain..].char_indices().map(|(at, c)| (plain + at, c));
    rest.find(|&(at, c)| !continues(c) && !joins(at, c))
        .map_or(text.len(), |(at, _)| at)
}

/// The rest of a word whose first part is too short to be one: "e-mail", "T-shirt", "Wi-Fi". These
/// are typed with and without the hyphen.
fn hyphenated_tail<'a>(head: &str, after: &'a str) -> Option<&'a str> {
    let after = after.strip_prefix('-').filter(|_| head.len() <= 2)?;
    let tail = after.split(|c: char| !c.is_alphanumeric()).next()?;
    let is_letters = |part: &str| part.bytes().all(|byte| byte.is_ascii_alphabetic());
    let is_one_word = matches!((head.len(), tail.len()), (1, 2..) | (2, 2));
    (is_one_word && is_letters(head) && is_letters(tail)).then_some(tail)
}

/// The word itself in "Ann's", "we'll", "l'école", "dell'auto" and "Ayşe'nin".
fn without_clitics(written: &str) -> &str {
    let Some((head, tail)) = written.split_once(APOSTROPHES) else {
        return written;
    };
    let is_any = |part: &str, all: &[&str]| all.iter().any(|one| part.eq_ignore_ascii_case(one));
    let is_elided = || {
        let eliding = Languages::named("fr").with(Languages::named("it"));
        !is_any(head, &["o"]) && Languages::listing(&head.to_lowercase()).meets(eliding)
    };
    if is_any(tail, &["t"]) {
        written
    } else if is_any(tail, &["s", "d", "ll", "m", "re", "ve"]) {
        head
    } else if is_elided() {
        tail
    } else if head.chars().count() > 2 {
        head
    } else {
        written
    }
}

/// `written` stands in `text` at `start`.
fn pairs(
    text: &str,
    start: usize,
    written: &str,
    kind: TextKind,
    visit: &mut impl FnMut(FoldedWord),
) {
    let script = written.chars().next().map_or(Script::Spaced, Script::of);
    let run = Run::new(written, script);
    // In other scripts a function word may be part of a longer word, which a note must not lose.
    let grammar = match kind == TextKind::Question || script == Script::Han {
        true => run.grammar(text[..start].ends_with(char::is_alphanumeric)),
        false => Vec::new(),
    };
    run.pieces(&grammar, |piece, offset, is_grammar| {
        if is_grammar && script == Script::Han {
            return;
        }
        visit(FoldedWord {
            text: piece,
            at: start + written.floor_char_boundary(offset.min(written.len() - 1)),
            capital: false,
            function_in: match is_grammar {
                true => Languages::NOT_LATIN,
                false => Languages::default(),
            },
            languages: Languages::ENGLISH,
        });
    });
}
