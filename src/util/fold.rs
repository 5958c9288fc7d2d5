//! Gives the spellings of a word one form: without case, accents, vowel marks or variant letters.

use unicode_normalization::UnicodeNormalization;

/// `word` folded, in `buffer` unless it is so already.
pub fn fold<'a>(word: &'a str, buffer: &'a mut String) -> &'a str {
    let is_folded = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
    if word.bytes().all(is_folded) {
        return word;
    }
    buffer.clear();
    if word.is_ascii() {
        buffer.push_str(word);
        buffer.make_ascii_lowercase();
    } else {
        for letter in word.nfkd().flat_map(char::to_lowercase) {
            push_plain(letter, buffer);
        }
    }
    buffer
}

fn push_plain(letter: char, word: &mut String) {
    let digit = |zero: char| char::from(b'0' + (letter as u32 - zero as u32) as u8);
    match letter {
        // The Russian stemmer knows endings by their "й".
        '\u{306}' if word.ends_with('и') => {
            word.pop();
            word.push('й');
        }
        // Accents, Hebrew points, Arabic vowels and the stretching stroke, the Hindi dot, and
        // selectors of a glyph.
        '\u{300}'..='\u{36F}'
        | '\u{591}'..='\u{5C7}'
        | '\u{610}'..='\u{61A}'
        | '\u{640}'
        | '\u{64B}'..='\u{65F}'
        | '\u{670}'
        | '\u{93C}'
        | '\u{FE00}'..='\u{FE0F}' => {}
        'ß' => word.push_str("ss"),
        'æ' => word.push_str("ae"),
        'œ' => word.push_str("oe"),
        '٠'..='٩' => word.push(digit('٠')),
        '۰'..='۹' => word.push(digit('۰')),
        '०'..='९' => word.push(digit('०')),
        _ => word.push(usual_form(letter)),
    }
}

/// Unicode does not take these for forms of another letter, but people type one for the other.
fn usual_form(letter: char) -> char {
    match letter {
        '’' => '\'',
        'đ' => 'd',
        'ı' => 'i',
        'ł' => 'l',
        'ø' => 'o',
        'ς' => 'σ',
        'ך' => 'כ',
        'ם' => 'מ',
        'ן' => 'נ',
        'ף' => 'פ',
        'ץ' => 'צ',
        'ٱ' => 'ا',
        'ة' => 'ه',
        'ى' | 'ی' => 'ي',
        'ک' => 'ك',
        '\u{901}' => '\u{902}',
        _ => letter,
    }
}
