//! Finds ids, addresses and phone numbers in text.

use foldhash::HashSet;

use crate::identity::{self, Identity, MIN_PHONE_DIGITS};

/// A shorter id counts only next to its channel: "1001" alone is just a number.
const MIN_BARE_BYTES: usize = 7;

/// Some ids, in each way that they are written.
#[derive(Default)]
pub struct Spellings(HashSet<String>);

impl Spellings {
    /// A number that `own` has too, on its own channel, gives nothing away.
    pub fn of(ids: &[Identity], own: Option<&Identity>) -> Self {
        let mut all = HashSet::default();
        let others = ids.iter().filter(|id| Some(*id) != own);
        for id in others.flat_map(Identity::spellings) {
            let value = id.value().to_lowercase();
            all.extend([":", "-"].map(|joint| [id.channel(), joint, &value].concat()));
            let is_telling = value.len() >= MIN_BARE_BYTES
                && value.contains(|c: char| c.is_ascii_digit() || c == '@');
            if is_telling && own.is_none_or(|own| own.value() != id.value()) {
                all.insert(value.trim_start_matches('+').to_owned());
            }
        }
        Self(all)
    }

    pub fn are_in(&self, text: &str) -> bool {
        !self.0.is_empty()
            && text.contains(|c: char| c.is_ascii_digit() || "@:-".contains(c))
            && tokens(&text.to_lowercase()).any(|token| {
                let bare = token.split_once(':').map_or(token, |(_, value)| value);
                [token, bare]
                    .iter()
                    .any(|one| self.0.contains(one.trim_start_matches('+')))
            })
    }
}

/// Whether `text` holds a `channel:id`, an email address or what may be a phone number.
pub fn holds_any(text: &str) -> bool {
    let is_id = |token: &str| {
        let has_channel = token
            .split_once(':')
            .is_some_and(|(channel, _)| identity::is_known_channel(channel));
        let has_host = token
            .split_once('@')
            .is_some_and(|(_, host)| host.contains('.'));
        has_channel || has_host
    };
    let mut numbers = text.split(|c: char| !c.is_numeric() && !" -.()/".contains(c));
    tokens(text).any(is_id) || numbers.any(may_be_phone)
}

fn tokens(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || ",;()[]{}<>\"'`*|".contains(c))
        .map(|token| token.trim_end_matches(['.', ':', '!', '?']))
}

fn may_be_phone(number: &str) -> bool {
    let groups: Vec<_> = number
        .split(|c: char| !c.is_numeric())
        .map(|group| group.chars().count())
        .filter(|digits| *digits > 0)
        .collect();
    // After a date may come the hour.
    let is_date = matches!(
        groups[..],
        [4, 1..=2, 1..=2] | [1..=2, 1..=2, 4] | [4, 1..=2, 1..=2, 1..=2] | [1..=2, 1..=2, 4, 1..=2]
    );
    !is_date && groups.iter().sum::<usize>() >= MIN_PHONE_DIGITS
}
