//! Finds the words of `words.txt` in a text, in any case, with any accents and in any Unicode form.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use unicode_normalization::char::{decompose_compatible, is_combining_mark};

const LOCK_SHORTCODES: [&str; 3] = [":lock:", ":closed_lock_with_key:", ":lock_with_ink_pen:"];

/// The kinds are explained in `words.txt`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordKind {
    Private,
    Lock,
    PrivateAlone,
    Label,
    Detail,
    Yes,
    No,
    Other,
}

impl WordKind {
    pub fn is_private(self) -> bool {
        matches!(self, Self::Private | Self::Lock)
    }

    pub fn may_be_private(self) -> bool {
        self.is_private() || self == Self::PrivateAlone
    }
}

#[derive(Clone, Copy, Default)]
struct WordEntry {
    word: Option<WordKind>,
    /// Whether a longer entry starts with this one.
    goes_on: bool,
}

static ENTRIES: LazyLock<HashMap<String, WordEntry>> = LazyLock::new(|| {
    let mut entries = HashMap::<String, WordEntry>::default();
    for (spelling, word) in listed() {
        let folded = fold(&spelling);
        let folded = folded.trim_end();
        let mut end = word_end(folded, 0);
        while end < folded.len() {
            entries.entry(folded[..end].to_owned()).or_default().goes_on = true;
            end = word_end(folded, end);
        }
        let entry = entries.entry(folded.to_owned()).or_default();
        entry.word.get_or_insert(word);
    }
    entries
});

/// How the longest word of each entry starts, if the entry may mean private and is in ASCII.
static STARTS: LazyLock<HashSet<u32>> = LazyLock::new(|| {
    let entries = ENTRIES.iter().filter(|(folded, entry)| {
        folded.is_ascii() && entry.word.is_some_and(WordKind::may_be_private)
    });
    let longest = entries.filter_map(|(folded, _)| folded.split(' ').max_by_key(|word| word.len()));
    longest
        .chain(["lock"])
        .map(|word| start_of(word.as_bytes()))
        .collect()
});

/// Whether `text` has any word that could hide something. No other text needs a closer look.
pub fn is_suspect(text: &str) -> bool {
    let starts = &*STARTS;
    let mut words = text.as_bytes().split(|byte| !byte.is_ascii_alphabetic());
    // Most lines are ruled out without being folded.
    let may_be = !text.is_ascii() || words.any(|word| starts.contains(&start_of(word)));
    may_be && read(text).any(WordKind::may_be_private)
}

/// The first four letters of an ASCII word, in lower case.
fn start_of(word: &[u8]) -> u32 {
    let letters = word.iter().take(4).map(u8::to_ascii_lowercase);
    letters.fold(0, |start, letter| start << 8 | u32::from(letter))
}

/// The words of `text`. Digits and punctuation only part them.
pub fn read(text: &str) -> impl Iterator<Item = WordKind> + use<> {
    let mut folded = fold(text);
    let has_code = |lower: String| LOCK_SHORTCODES.iter().any(|code| lower.contains(code));
    if folded.contains("lock") && has_code(text.to_ascii_lowercase()) {
        folded.insert_str(0, "🔒 ");
    }
    let mut at = 0;
    std::iter::from_fn(move || {
        let rest = folded[at..].trim_start_matches(' ');
        let (word, length) = (!rest.is_empty()).then(|| longest_entry(rest))?;
        at = folded.len() - rest.len() + length;
        Some(word)
    })
}

/// The entry that `folded` starts with, or else its first word, and the length of that.
fn longest_entry(folded: &str) -> (WordKind, usize) {
    let mut end = word_end(folded, 0);
    let mut found = (WordKind::Other, end);
    while let Some(entry) = ENTRIES.get(&folded[..end]) {
        found = entry.word.map_or(found, |word| (word, end));
        if !entry.goes_on || end == folded.len() {
            break;
        }
        end = word_end(folded, end);
    }
    found
}

/// Where the word after `from` ends. In a script without spaces, each character is a word.
fn word_end(folded: &str, from: usize) -> usize {
    let rest = folded[from..].trim_start_matches(' ');
    let length = match rest.chars().next() {
        Some(first) if stands_alone(first) => first.len_utf8(),
        _ => rest
            .find(|c| c == ' ' || stands_alone(c))
            .unwrap_or(rest.len()),
    };
    folded.len() - rest.len() + length
}

/// Thai, Korean, Japanese, Chinese and the locks.
fn stands_alone(c: char) -> bool {
    matches!(
        c,
        '\u{0E00}'..='\u{0E7F}' | '\u{1100}'..='\u{11FF}' | '\u{3040}'..='\u{9FFF}'
    ) || is_lock(c)
}

fn is_lock(c: char) -> bool {
    matches!(c, '🔒' | '🔐' | '🔏')
}

/// The letters and locks of `text` in lower case, with one space after each word.
fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len() + 1);
    let mut add = |c: char| match c {
        'a'..='z' => folded.push(c),
        'A'..='Z' => folded.push(c.to_ascii_lowercase()),
        _ if is_ignored(c) => {}
        _ if !c.is_ascii() && (c.is_alphabetic() || is_combining_mark(c) || is_lock(c)) => {
            folded.extend(c.to_lowercase().map(usual_letter));
        }
        _ if folded.is_empty() || folded.ends_with(' ') => {}
        _ => folded.push(' '),
    };
    for c in text.chars() {
        match c {
            _ if c.is_ascii() => add(c),
            // Without its circle it would be an ordinary character.
            '㊙' => add('🔒'),
            // Each is a whole phrase, up to 18 characters long.
            '\u{FDFA}' | '\u{FDFB}' => add(' '),
            _ => decompose_compatible(c, &mut add),
        }
    }
    folded
}

/// Accents, optional vowel marks and invisible characters. The vowel signs of Indic scripts and of
/// Thai tell words apart, and so they stay.
fn is_ignored(c: char) -> bool {
    matches!(
        c,
        '\u{AD}'
            | '\u{0300}'..='\u{036F}'
            | '\u{0591}'..='\u{05BD}'
            | '\u{05BF}'..='\u{05C7}'
            | '\u{0640}'
            | '\u{064B}'..='\u{065F}'
            | '\u{0670}'
            | '\u{200B}'..='\u{200F}'
            | '\u{2060}'
            | '\u{FE00}'..='\u{FE0F}'
    )
}

fn usual_letter(c: char) -> char {
    match c {
        'ς' => 'σ',
        'ı' => 'i',
        'ی' | 'ى' => 'ي',
        'ک' => 'ك',
        _ => c,
    }
}

/// Every spelling in `words.txt`, with its kind.
fn listed() -> Vec<(String, WordKind)> {
    let mut all = Vec::new();
    let mut word = WordKind::Other;
    for line in include_str!("words.txt").lines() {
        match line {
            "[private]" => word = WordKind::Private,
            "[lock]" => word = WordKind::Lock,
            "[private alone]" => word = WordKind::PrivateAlone,
            "[label]" => word = WordKind::Label,
            "[detail]" => word = WordKind::Detail,
            "[yes]" => word = WordKind::Yes,
            "[no]" => word = WordKind::No,
            "[other]" => word = WordKind::Other,
            _ if line.is_empty() || line.starts_with('#') => {}
            _ => all.extend(line.split(", ").flat_map(spellings).map(|one| (one, word))),
        }
    }
    all
}

fn spellings(entry: &str) -> Vec<String> {
    let Some(((start, choices), end)) = entry
        .split_once('}')
        .and_then(|(before, end)| Some((before.split_once('{')?, end)))
    else {
        return vec![entry.to_owned()];
    };
    choices
        .split('|')
        .flat_map(|choice| spellings(&[start, choice, end].concat()))
        .collect()
}

#[cfg(test)]
mod tests {
    use unicode_normalization::UnicodeNormalization;

    use super::*;

    #[test]
    fn every_entry_is_found_as_its_kind_in_any_case_and_form() {
        for (spelling, word) in listed() {
            let forms = [
                spelling.to_uppercase(),
                spelling.nfd().collect(),
                spelling.nfc().collect(),
            ];
            for form in forms {
                assert_eq!(read(&form).collect::<Vec<_>>(), [word], "{form}");
                assert_eq!(is_suspect(&form), word.may_be_private(), "{form}");
            }
        }
    }
}
