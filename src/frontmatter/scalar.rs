//! One value on one line. It is always text: `+1202…` keeps its plus, and a 19-digit id its digits.

use super::yaml::strict_yaml;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum QuoteStyle {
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
    pub quote: QuoteStyle,
}

/// Reads the value at the start of `source`. In a bracketed list, a comma or a bracket ends it too.
pub fn read(source: &str, in_brackets: bool) -> Result<Scalar, &'static str> {
    match source.chars().next() {
        Some('"') => quoted(source, QuoteStyle::Double),
        Some('\'') => quoted(source, QuoteStyle::Single),
        Some(open @ ('“' | '”' | '„' | '‘' | '’')) => in_curly_quotes(source, open),
        Some('*' | '&') => {
            Err("YAML anchors and aliases are not read; write the value out, in quotes")
        }
        _ => Ok(plain(source, in_brackets)),
    }
}

fn plain(source: &str, in_brackets: bool) -> Scalar {
    let ends = |&(at, c): &(usize, char)| {
        let starts_comment = c == '#' && (at == 0 || source[..at].ends_with(char::is_whitespace));
        starts_comment || (in_brackets && matches!(c, ',' | ']' | '}'))
    };
    let end = source
        .char_indices()
        .find(ends)
        .map_or(source.len(), |(at, _)| at);
    let value = source[..end].trim_end();
    let is_null = matches!(value, "" | "~" | "null" | "Null" | "NULL");
    Scalar {
        text: (!is_null).then(|| value.to_owned()),
        length: value.len(),
        quote: QuoteStyle::Plain,
    }
}

/// A phone or a word processor turns quotes into these.
fn in_curly_quotes(source: &str, open: char) -> Result<Scalar, &'static str> {
    let rest = &source[open.len_utf8()..];
    let (inner, after) = rest.split_once(['”', '“', '’', '"']).ok_or(UNCLOSED)?;
    Ok(Scalar {
        text: Some(inner.to_owned()),
        length: source.len() - after.len(),
        quote: QuoteStyle::Double,
    })
}

const UNCLOSED: &str = "a quote is not closed";

fn quoted(source: &str, quote: QuoteStyle) -> Result<Scalar, &'static str> {
    let bytes = source.as_bytes();
    let mut at = 1;
    let mut escapes = false;
    loop {
        match (quote, bytes.get(at).ok_or(UNCLOSED)?, bytes.get(at + 1)) {
            (QuoteStyle::Double, b'\\', _) | (QuoteStyle::Single, b'\'', Some(b'\'')) => {
                at += 2;
                escapes = true;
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
pub fn write(text: &str, quote: QuoteStyle) -> String {
    let is_word = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.ends_with(|c: char| c.is_ascii_digit())
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_:".contains(&byte));
    let is_exact_number = text.len() <= 15
        && text.starts_with(|c| matches!(c, '1'..='9'))
        && text.parse::<u64>().is_ok();
    match quote {
        QuoteStyle::Plain if is_word || is_exact_number => text.to_owned(),
        QuoteStyle::Single if !text.contains(char::is_control) => {
            format!("'{}'", text.replace('\'', "''"))
        }
        _ => serde_json::Value::from(text).to_string(),
    }
}
