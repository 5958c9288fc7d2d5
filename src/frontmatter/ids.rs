//! The ids in one entry of a list, where a person has typed several, or a name beside one.

use super::scalar::QuoteStyle;
use super::{Item, ItemForm, Warning};
use crate::identity::{Identity, is_known_channel};

/// Shorter runs of digits may be the groups of one number.
const MIN_DIGITS: usize = 4;

impl Item {
    /// Each id in `slack:U1 telegram:7` or `1001, 1002`, or else the whole text. Quotes make one id
    /// of anything.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        let is_several = self.is_plain() && self.text.contains(parts_ids) && {
            let is_phone = self.text.starts_with('+');
            let is_bare = |word: &str| is_bare_id(word) && word.starts_with('+') == is_phone;
            words(&self.text).all(is_full_id) || words(&self.text).all(is_bare)
        };
        let is_several = is_several && words(&self.text).next().is_some();
        self.text
            .split(move |c| is_several && parts_ids(c))
            .filter(move |id| !(is_several && id.is_empty()))
    }

    /// The text of `1001 (Ann)` without the name.
    pub fn without_remark(&self) -> Option<&str> {
        let (id, remark) = self.text.strip_suffix(')')?.rsplit_once('(')?;
        (id.ends_with(' ') && remark.contains(char::is_alphabetic)).then(|| id.trim_end())
    }

    /// Set if `id`, which was read from this entry, is likely to be an id and something more.
    pub fn doubt(&self, id: &Identity) -> Option<Warning> {
        let is_doubtful = id.value().contains(char::is_whitespace)
            && (self.is_plain() || id.channel() == "slack" || words(id.value()).any(is_full_id));
        let cause = "this id holds a space; write one id a line and nothing else, \
                     in quotes if the space is part of it";
        is_doubtful.then(|| Warning::new(self.line, cause))
    }

    pub fn is_plain(&self) -> bool {
        self.quote == QuoteStyle::Plain && self.form != ItemForm::Object
    }
}

fn parts_ids(c: char) -> bool {
    c.is_whitespace() || matches!(c, ',' | ';')
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(parts_ids).filter(|word| !word.is_empty())
}

fn is_full_id(word: &str) -> bool {
    word.split_once(':')
        .is_some_and(|(channel, value)| is_known_channel(channel) && !value.is_empty())
}

fn is_bare_id(word: &str) -> bool {
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    let is_word = word
        .strip_prefix('+')
        .unwrap_or(word)
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric());
    let is_matrix_user = word.starts_with('@') && word.contains(':');
    let min_digits = if word.starts_with(char::is_alphabetic) {
        1
    } else {
        MIN_DIGITS
    };
    is_matrix_user || (is_word && digits >= min_digits)
}
