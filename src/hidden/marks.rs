//! Tells a word that marks text as private from the same word in a sentence.

use super::words::{self, WordKind};

const OPENING: [char; 6] = ['(', '[', '{', '（', '［', '【'];
/// What ends the first phrase inside brackets.
const CLOSING: [char; 12] = [
    ')', ']', '}', '）', '］', '】', ',', '，', ';', ':', '–', '—',
];
pub const COLONS: [char; 2] = [':', '：'];
/// What a value after the colon completes: "Sensitive to: dust". With any more words, as in
/// "Sensitive to share:", it may be a mark, and so may "Private to:" and "Sensitive about:".
const TRAITS: [&str; 3] = ["sensitive to", "sensitive toward", "sensitive towards"];

/// Whether the only word for private in `line` is in a label that says what somebody reacts to.
pub fn is_trait(line: &str) -> bool {
    let Some((label, _)) = line.split_once(COLONS) else {
        return false;
    };
    let label = without_tags(label);
    let label = label
        .trim_matches(|c: char| c.is_whitespace() || c.is_ascii_digit() || ">-+•*_.".contains(c));
    let private_words = || words::read(line).filter(|word| word.may_be_private());
    TRAITS.iter().any(|known| label.eq_ignore_ascii_case(known)) && private_words().count() == 1
}

/// Whether `text` says that something is private, and says nothing else: "My private notes".
pub fn is_mark(text: &str) -> bool {
    let words = seen_words(text);
    let is_allowed = |word: &WordKind| word.may_be_private() || *word == WordKind::Label;
    words.iter().all(is_allowed) && words.iter().any(|word| word.may_be_private())
}

/// Whether `text`, as a heading, would hide its section.
pub fn holds_word(text: &str) -> bool {
    words::read(text).any(WordKind::is_private) || is_mark(text)
}

/// As `holds_word`, where the names of tags do not count.
pub fn shows_word(text: &str) -> bool {
    holds_word(&without_tags(text))
}

pub fn has_words(text: &str) -> bool {
    seen_words(text).iter().any(|word| *word != WordKind::Lock)
}

pub fn starts_with_word(text: &str) -> bool {
    seen_words(text)
        .iter()
        .find(|word| **word != WordKind::Lock)
        == Some(&WordKind::Private)
}

/// Whether `line` carries a mark beside its own text.
pub fn is_marked(line: &str) -> bool {
    words::read(line).any(|word| word == WordKind::Lock)
        || line.split_whitespace().any(is_tag_or_capitals)
        || has_bracketed_mark(line)
        || has_comment_mark(line)
        || has_mark_before_colon(line)
        || has_mark_as_sentence(line)
        || has_emphasised_mark(line)
        || (line.contains('|') && line.split('|').any(is_mark))
}

pub fn starts_in_lower_case(text: &str) -> bool {
    text.chars()
        .find(|c| c.is_alphabetic())
        .is_some_and(char::is_lowercase)
}

pub fn ends_sentence(text: &str) -> bool {
    text.trim_end_matches([' ', '\t', '*', '_', '"', '”'])
        .ends_with(['.', '!', '?', '。', '！', '？'])
}

/// `#private`, `#health/private`, `@private` and `PRIVATE`.
fn is_tag_or_capitals(token: &str) -> bool {
    let is_capitals = token.contains(char::is_uppercase) && !token.contains(char::is_lowercase);
    match token.split_once(['#', '＃']) {
        Some((before, tag)) => !before.contains('/') && holds_word(tag),
        None => (is_capitals || token.starts_with('@')) && is_mark(token),
    }
}

/// `(private)` and `[private: do not tell Bo]`, but not `(private school)`.
fn has_bracketed_mark(line: &str) -> bool {
    let mut insides = line.split(OPENING).skip(1);
    insides.any(|inside| {
        let phrase = inside.split(CLOSING).next().unwrap_or(inside);
        is_mark(phrase.split(" - ").next().unwrap_or(phrase))
    })
}

fn has_comment_mark(line: &str) -> bool {
    let html = line.split("<!--").skip(1);
    let html = html.filter_map(|rest| Some(rest.split_once("-->")?.0));
    html.chain(line.split("%%").skip(1).step_by(2)).any(is_mark)
}

/// `Health, private: asthma`.
fn has_mark_before_colon(line: &str) -> bool {
    let mut labels = line.rsplit(COLONS).skip(1);
    labels.any(|text| {
        let label = text.rsplit(['|', '.', ',', ';', '–', '—']).next();
        label.is_some_and(is_mark)
    })
}

/// `Owes 40 - private` and `Owes 40. Do not share.`
fn has_mark_as_sentence(line: &str) -> bool {
    let parted = [" - ", " -- ", ". "]
        .iter()
        .fold(line.to_owned(), |text, gap| text.replace(gap, "—"));
    let parts: Vec<_> = parted
        .split(['—', '–', ';', '!', '。', '！'])
        .filter(|part| part.contains(char::is_alphanumeric))
        .collect();
    // In lower case, the first may be the end of a wrapped sentence.
    let skipped = usize::from(starts_in_lower_case(line));
    parts.len() > 1 && parts[skipped..].iter().any(|part| is_mark(part))
}

/// `Owes 40 *private*` and `**His secret plan:** Spain`.
fn has_emphasised_mark(line: &str) -> bool {
    let line = line.trim_end();
    let last = line
        .trim_end_matches(['*', '_'])
        .rsplit_once(['*', '_'])
        .filter(|_| line.ends_with(['*', '_']));
    let mut bold = line.split("**").skip(1);
    let label = bold.next().filter(|label| {
        label.ends_with(COLONS) || bold.next().is_some_and(|rest| rest.starts_with(COLONS))
    });
    last.is_some_and(|(_, inside)| is_mark(inside)) || label.is_some_and(holds_word)
}

pub fn without_tags(text: &str) -> String {
    let outside = text.split('<').enumerate().map(|(at, piece)| {
        piece
            .split_once('>')
            .filter(|_| at > 0)
            .map_or(piece, |(_, after)| after)
    });
    outside.collect::<Vec<_>>().join(" ")
}

/// The words that a reader sees: not tags, `:shortcodes:` or the letter in `a)`.
fn seen_words(text: &str) -> Vec<WordKind> {
    let is_decoration = |token: &&str| {
        let is_shortcode = token.len() > 2 && token.starts_with(':') && token.ends_with(':');
        is_shortcode || (token.len() == 2 && token.ends_with([')', '.']))
    };
    let text = without_tags(text);
    let tokens: Vec<_> = text
        .split_whitespace()
        .filter(|token| !is_decoration(token))
        .collect();
    words::read(&tokens.join(" ")).collect()
}
