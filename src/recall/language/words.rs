//! Splits text into the words that are searched.

use std::borrow::Cow;

use unicode_normalization::char::is_combining_mark;
use unicode_normalization::{UnicodeNormalization, is_nfkc};

use super::lexicon;

/// Anything longer is a hash or encoded data, which nobody types.
const MAX_WORD_BYTES: usize = 64;

#[derive(Clone, Copy)]
pub struct FoldedWord<'a> {
    /// In lower case, without accents or a possessive ending.
    pub text: &'a str,
    /// Where it starts, in bytes.
    pub at: usize,
    pub capital: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Script {
    /// Written with spaces between words.
    Spaced,
    Han,
    Hiragana,
    Katakana,
    /// Korean, which joins particles to words, and Thai, Lao, Burmese and Khmer.
    Joined,
}

impl Script {
    pub fn of(c: char) -> Self {
        match c {
            '\u{3005}'
            | '\u{3400}'..='\u{9FFF}'
            | '\u{F900}'..='\u{FAFF}'
            | '\u{20000}'..='\u{323AF}' => Self::Han,
            '\u{3041}'..='\u{309F}' => Self::Hiragana,
            '\u{30A1}'..='\u{30FF}' | '\u{FF66}'..='\u{FF9F}' => Self::Katakana,
            '\u{0E00}'..='\u{0EFF}'
            | '\u{1000}'..='\u{11FF}'
            | '\u{1780}'..='\u{17FF}'
            | '\u{AC00}'..='\u{D7A3}' => Self::Joined,
            _ => Self::Spaced,
        }
    }
}

/// Visits the words that carry meaning.
pub fn searched(text: &str, mut visit: impl FnMut(FoldedWord)) {
    all(text, |word| {
        if is_searched(word) {
            visit(word);
        }
    });
}

pub fn is_searched(word: FoldedWord) -> bool {
    // With a capital, these are as likely to be a person or a month.
    !lexicon::is_grammar(word.text) || (word.capital && matches!(word.text, "will" | "may"))
}

/// Visits every word. Scripts without spaces give each pair of characters, and Han each character
/// too.
pub fn all(text: &str, mut visit: impl FnMut(FoldedWord)) {
    let mut folded = String::new();
    let mut at = 0;
    while let Some(first) = text[at..].chars().next() {
        if !first.is_alphanumeric() {
            at += first.len_utf8();
            continue;
        }
        let script = Script::of(first);
        let run = &text[at..at + run_length(&text[at..], script)];
        if script != Script::Spaced {
            pairs(run, at, script, &mut visit);
        } else if run.len() <= MAX_WORD_BYTES {
            visit(FoldedWord {
                text: fold(run, &mut folded),
                at,
                capital: first.is_uppercase(),
            });
        }
        at += run.len();
    }
}

fn run_length(text: &str, script: Script) -> usize {
    let plain = text.bytes().take_while(u8::is_ascii_alphanumeric).count();
    let continues = |c: char| {
        (c.is_alphanumeric() && Script::of(c) == script) || (!c.is_ascii() && is_combining_mark(c))
    };
    let joins = |at: usize, c: char| match c {
        '\'' | '’' => {
            script == Script::Spaced
                && text[at + c.len_utf8()..].starts_with(|c: char| c.is_ascii_alphabetic())
        }
        // "Wi-Fi" and "e-mail" are typed with and without the hyphen.
        '-' => ["wi-fi", "e-mail"].iter().any(|word| {
            word.find('-') == Some(at)
                && text
                    .get(..word.len())
                    .is_some_and(|start| start.eq_ignore_ascii_case(word))
        }),
        _ => false,
    };
    let mut rest = text[plain..].char_indices().map(|(at, c)| (plain + at, c));
    rest.find(|&(at, c)| !continues(c) && !joins(at, c))
        .map_or(text.len(), |(at, _)| at)
}

fn fold<'a>(run: &'a str, folded: &'a mut String) -> &'a str {
    if run
        .bytes()
        .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
    {
        return run;
    }
    folded.clear();
    if run
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || byte == b'\'')
    {
        folded.push_str(run);
        folded.make_ascii_lowercase();
    } else {
        let letters = run
            .nfkd()
            .filter(|c| !matches!(c, '\u{300}'..='\u{36F}' | '\u{FE00}'..='\u{FE0F}' | '-'));
        folded.extend(
            letters
                .map(|c| if c == '’' { '\'' } else { c })
                .flat_map(char::to_lowercase),
        );
    }
    match folded.split_once('\'') {
        Some((word, "s" | "d" | "ll" | "m" | "re" | "ve")) => word,
        // The French article, as in "l'école".
        Some(("l" | "d" | "j" | "c" | "qu", word)) => word,
        _ => folded,
    }
}

fn pairs(run: &str, mut at: usize, script: Script, visit: &mut impl FnMut(FoldedWord)) {
    let last = at + run.len() - 1;
    let run = if is_nfkc(run) {
        Cow::Borrowed(run)
    } else {
        run.nfkc().collect()
    };
    let mut previous: Option<usize> = None;
    let mut chars = run.char_indices().peekable();
    while let Some((start, c)) = chars.next() {
        let end = start + c.len_utf8();
        let mut emit = |text| {
            visit(FoldedWord {
                text,
                at: at.min(last),
                capital: false,
            })
        };
        let next_end = chars.peek().map_or(end, |(start, c)| start + c.len_utf8());
        if script == Script::Han && lexicon::is_grammar(&run[start..next_end]) {
            if next_end > end {
                at += chars.next().map_or(0, |(_, c)| c.len_utf8());
            }
            previous = None;
        } else if script == Script::Han && lexicon::is_grammar(&run[start..end]) {
            previous = None;
        } else {
            if let Some(previous) = previous.replace(start) {
                emit(&run[previous..end]);
            }
            if script == Script::Han || (script == Script::Joined && c.len_utf8() == run.len()) {
                emit(&run[start..end]);
            }
        }
        at += c.len_utf8();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::recall::language::stem::stem;

    fn terms(text: &str) -> String {
        let mut terms = Vec::new();
        searched(text, |word| terms.push(stem(word.text)));
        terms.join(" ")
    }

    #[test]
    fn spellings_of_a_word_share_a_term() {
        for (one, other) in [
            ("Ann’s children bought", "ann child buying"),
            ("CAFÉ cafe\u{301}", "cafe cafe"),
            ("Wi-Fi e-mail", "wifi email"),
            ("Книгу ключи", "книга ключ"),
            ("ＭＯＴ 3rd", "mot 3"),
            ("favourite colour", "favorite colors"),
            ("ﾊﾟｽﾜｰﾄﾞ", "パスワード"),
        ] {
            assert_eq!(terms(one), terms(other));
        }
    }

    #[test]
    fn grammar_is_dropped_but_not_a_name_that_looks_like_it() {
        assert_eq!(terms("it will be what they don't have"), "");
        assert_eq!(terms("ask Will"), "ask will");
    }

    #[test]
    fn text_without_spaces_gives_pairs() {
        assert_eq!(terms("我的wifi密码是多少"), "wifi 密 密码 码");
        assert_eq!(terms("歯医者のメモ"), "歯 歯医 医 医者 者 メモ");
    }
}
