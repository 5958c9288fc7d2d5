//! Finds the facts that somebody means by a few words.

use unicode_normalization::UnicodeNormalization;

use super::fact::Fact;
use crate::util::fold::fold;
use crate::util::text;

/// A shorter word would be the start of too many others.
const MIN_START_BYTES: usize = 4;

/// The facts that say just that, or else those that hold each word, or else those that hold the
/// start of each.
pub fn meant<'a, T>(all: &'a [T], fact_of: impl Fn(&T) -> &Fact, typed: &str) -> Vec<&'a T> {
    let typed: String = text::one_line(typed).nfc().collect();
    let quoted = Fact::of_dated_line(&typed).or_else(|| Fact::of_dated_line(&format!("- {typed}")));
    let typed = quoted.map_or(typed, |fact| fact.text);
    let folded = plain(&typed);
    let holds_all = |fact: &Fact, is_match: fn(&str, &str) -> bool| {
        let own = plain(&fact.text);
        words(&folded).next().is_some()
            && words(&folded).all(|wanted| words(&own).any(|word| is_match(word, wanted)))
    };
    let tests: [&dyn Fn(&Fact) -> bool; 3] = [
        &|fact| fact.says(&typed),
        &|fact| holds_all(fact, |word, wanted| word == wanted),
        &|fact| holds_all(fact, is_part),
    ];
    let passing = tests.iter().map(|test| {
        let passes = |one: &&T| test(fact_of(one));
        all.iter().filter(passes).collect::<Vec<_>>()
    });
    let mut passing = passing.filter(|found| !found.is_empty());
    passing.next().unwrap_or_default()
}

/// Without case or accents, which are hard to type on a phone.
fn plain(text: &str) -> String {
    fold(text, &mut String::new()).nfc().collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| !word.is_empty())
}

fn is_part(word: &str, wanted: &str) -> bool {
    // Scripts without case include those that put no space between words.
    let is_caseless = wanted.chars().all(|c| !c.is_lowercase() && !c.is_numeric());
    word == wanted
        || (is_caseless && word.contains(wanted))
        || (wanted.len() >= MIN_START_BYTES && word.starts_with(wanted))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_closest_kind_of_match_decides() {
        let lines = [
            "Has a cat",
            "Has a cat and a dog",
            "Avoids peanuts",
            "猫が好きです",
        ];
        let facts = lines.map(|line| Fact::of_any_line(line).unwrap());
        for (typed, expected) in [
            ("has a CAT.", &lines[..1]),
            ("- 2027-01-04: Has a cat", &lines[..1]),
            ("cat", &lines[..2]),
            ("dog, cat", &lines[1..2]),
            ("peanut", &lines[2..3]),
            ("猫", &lines[3..]),
            ("ca", &[]),
            ("?", &[]),
        ] {
            let found = meant(&facts, |fact| fact, typed);
            let texts: Vec<_> = found.iter().map(|fact| &fact.text).collect();
            assert_eq!(texts, expected, "{typed}");
        }
    }
}
