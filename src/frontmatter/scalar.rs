//! One value on one line. It is always text: `+1202…` keeps its plus, and a 19-digit id its digits.

use super::strict_yaml;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Quote {
    Plain,
    Single,
    #[default]
    Double,
}

pub struct Scalar {
    /// `None` for nothing, `null` and `~`.
    pub text: Option<String>,
    /// How many bytes it takes in the source.
    pub length: usize,
    pub quote: Quote,
}

/// Reads the value at the start of `source`. In a bracketed list, a comma or a bracket ends it too.
pub fn read(source: &str, in_brackets: bool) -> Result<Scalar, &'static str> {
    match source.chars().next() {
        Some('"') => quoted(source, Quote::Double),
        Some('\'') => quoted(source, Quote::Single),
        // What a phone or a word processor turns quotes into.
        Some(open @ ('“' | '”' | '„' | '‘' | '’')) => {
            let (inner, _) = source[open.len_utf8()..]
                .split_once(['”', '“', '’', '"'])
                .ok_or(UNCLOSED)?;
            let close = source[open.len_utf8() + inner.len()..]
                .chars()
                .next()
                .map_or(0, char::len_utf8);
            Ok(Scalar {
                text: Some(inner.to_owned()),
                length: open.len_utf8() + inner.len() + close,
                quote: Quote::Double,
            })
        }
        Some('*' | '&') => {
            Err("YAML anchors and aliases are not read; write the value out, in quotes")
        }
        _ => {
            let ends = |&(at, c): &(usize, char)| {
                (c == '#' && (at == 0 || source[..at].ends_with(char::is_whitespace)))
                    || (in_brackets && matches!(c, ',' | ']' | '}'))
            };
            let plain = source[..source
                .char_indices()
                .find(ends)
                .map_or(source.len(), |(at, _)| at)]
                .trim_end();
            let text =
                (!matches!(plain, "" | "~" | "null" | "Null" | "NULL")).then(|| plain.to_owned());
            Ok(Scalar {
                text,
                length: plain.len(),
                quote: Quote::Plain,
            })
        }
    }
}

const UNCLOSED: &str = "a quote is not closed";

fn quoted(source: &str, quote: Quote) -> Result<Scalar, &'static str> {
    let bytes = source.as_bytes();
    let mut at = 1;
    let mut escapes = false;
    loop {
        match (quote, bytes.get(at).ok_or(UNCLOSED)?, bytes.get(at + 1)) {
            (Quote::Double, b'\\', _) | (Quote::Single, b'\'', Some(b'\'')) => {
                (at, escapes) = (at + 2, true)
            }
            (_, byte, _) if *byte == bytes[0] => break,
            _ => at += 1,
        }
    }
    let text = if escapes {
        strict_yaml(&source[..=at], "a \\ escape is not valid")?
    } else {
        source[1..at].to_owned()
    };
    Ok(Scalar {
        text: Some(text),
        length: at + 1,
        quote,
    })
}

/// `text` in the wanted style, or in double quotes where any YAML reader would take that style for
/// something else.
pub fn write(text: &str, quote: Quote) -> String {
    let is_word = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.ends_with(|c: char| c.is_ascii_digit())
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_:".contains(&byte));
    let is_exact_number = text.len() <= 15
        && text.starts_with(|c| matches!(c, '1'..='9'))
        && text.parse::<u64>().is_ok();
    match quote {
        Quote::Plain if is_word || is_exact_number => text.to_owned(),
        Quote::Single if !text.contains(char::is_control) => {
            format!("'{}'", text.replace('\'', "''"))
        }
        _ => serde_json::Value::from(text).to_string(),
    }
}
