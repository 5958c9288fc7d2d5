//! The days that a question names: "on 7 May 2023", "in June", "2024-03-01", "last week",
//! "2023年5月".

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use foldhash::HashSet;
use jiff::ToSpan;
use jiff::civil::Date;

use super::stem::stem;
use super::words;
use crate::util::time::WEEKDAYS;

/// People write about a day during the week that follows it.
const SLACK_AFTER_DAYS: i32 = 7;
const SLACK_BEFORE_DAYS: i32 = 2;
/// A month without a year is looked for this many years back.
const YEARS_BACK: i16 = 10;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// Days since 1970, which compare and subtract cheaply.
pub type Day = i32;

pub fn day(date: Date) -> Day {
    (date.duration_since(Date::constant(1970, 1, 1)).as_hours() / 24) as Day
}

/// Runs of days, each with its first and last.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Periods(Vec<(Day, Day)>);

impl Periods {
    /// `words` are all the words of a question, in order.
    pub fn named(words: &[&str], today: Date) -> Self {
        let mut periods = Self::default();
        for at in 0..words.len() {
            let near = around(words, at);
            if let Some((year, month, day)) = calendar(&near) {
                let years =
                    year.map_or(today.year() - YEARS_BACK..=today.year(), |year| year..=year);
                years.for_each(|year| periods.add(in_month(year, month, day)));
            } else {
                periods.add(relative(near(-1), near(0), today));
            }
        }
        if periods.is_empty() {
            for year in words.iter().filter_map(|word| year(word)) {
                periods.add(
                    Date::new(year, 1, 1)
                        .ok()
                        .map(|first| (first, first.last_of_year())),
                );
            }
        }
        periods
    }

    fn add(&mut self, period: Option<(Date, Date)>) {
        self.0
            .extend(period.map(|(first, last)| (day(first), day(last))));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn spans(&self) -> impl Iterator<Item = RangeInclusive<Day>> {
        self.0.iter().map(|&(first, last)| first..=last)
    }

    /// From 0 to 1, how well a note of that day fits. A narrow period says more than a wide one.
    pub fn fit(&self, day: Day) -> f32 {
        let fit = |&(first, last): &(Day, Day)| {
            let closeness = match day {
                day if (first..=last).contains(&day) => 1.0,
                day if (first - SLACK_BEFORE_DAYS..=last + SLACK_AFTER_DAYS).contains(&day) => 0.6,
                _ => 0.0,
            };
            closeness
                * if last - first > 31 {
                    0.25
                } else if last - first > 7 {
                    0.8
                } else {
                    1.0
                }
        };
        self.0.iter().map(fit).fold(0.0, f32::max)
    }
}

/// `14.03.2026` or `3/14/2026` at the start of `text`, if only one order of day and month makes a
/// date of it.
fn year_last(text: &str) -> Option<Date> {
    let mut numbers = text.split(['.', '/', '-', ' ', ',']);
    let one = numbers.next()?.parse().ok()?;
    let other = numbers.next()?.parse().ok()?;
    let year = numbers
        .next()
        .filter(|year| year.len() == 4)?
        .parse()
        .ok()?;
    let month_first = Date::new(year, one, other).ok();
    let day_first = Date::new(year, other, one).ok();
    if one == other {
        month_first
    } else {
        month_first.xor(day_first)
    }
}

/// The first whole date in a frontmatter value or a path. Day and month in an unknown order are not
/// guessed.
pub fn written(text: &str) -> Option<Date> {
    text.get(..10)
        .and_then(|start| start.parse().ok())
        .or_else(|| year_last(text))
        .or_else(|| {
            let mut all = Vec::new();
            words::all(text, |word| all.push(word.text.to_owned()));
            (0..all.len())
                .filter_map(|at| calendar(around(&all, at)))
                .find_map(|(year, month, day)| Date::new(year?, month, day?).ok())
        })
}

/// Whether `text` is a whole date and nothing more, but for a weekday or a time.
pub fn is_only_a_date(text: &str) -> bool {
    let mut says_more = false;
    words::all(text, |word| {
        says_more |= !(word.text.starts_with(|c: char| c.is_ascii_digit())
            || month(word.text).is_some()
            || WEEKDAYS.contains(&word.text)
            || matches!(word.text, "of" | "年" | "月" | "日"));
    });
    !says_more && written(text).is_some()
}

/// The words at each distance from `at`, and "" past either end.
fn around<'a>(words: &'a [impl AsRef<str>], at: usize) -> impl Fn(isize) -> &'a str {
    move |offset| {
        at.checked_add_signed(offset)
            .and_then(|at| words.get(at))
            .map_or("", AsRef::as_ref)
    }
}

/// Whether a word can be part of a date.
pub fn is_date_word(word: &str) -> bool {
    month(word).is_some() || year(word).is_some() || number(word, 31).is_some()
}

/// Whether a stem says when something happened.
pub fn tells_time(stemmed: &str) -> bool {
    static STEMS: LazyLock<HashSet<String>> = LazyLock::new(|| {
        let relative =
            "yesterday today tonight tomorrow last next week weekend month year recently"
                .split(' ');
        relative.chain(WEEKDAYS).chain(MONTHS).map(stem).collect()
    });
    STEMS.contains(stemmed) || year(stemmed).is_some()
}

/// The year, month and day around the word `near(0)`, if that word is a month.
fn calendar<'a>(near: impl Fn(isize) -> &'a str) -> Option<(Option<i16>, i8, Option<i8>)> {
    if near(1) == "月" {
        return Some((year(near(-2)), number(near(0), 12)?, number(near(2), 31)));
    }
    if let (Some(year), Some(month)) = (year(near(-1)), number(near(0), 12)) {
        return Some((Some(year), month, number(near(1), 31)));
    }
    let month = month(near(0))?;
    let day =
        number(near(1), 31).or_else(|| number(near(if near(-1) == "of" { -2 } else { -1 }), 31));
    let year = year(near(1)).or_else(|| year(near(2)));
    // "May I", "march on" and "Jan" name no month.
    let introduced = matches!(
        near(-1),
        "in" | "of" | "during" | "last" | "this" | "since" | "early" | "late" | "mid"
    );
    (day.is_some() || year.is_some() || introduced).then_some((year, month, day))
}

fn in_month(year: i16, month: i8, day: Option<i8>) -> Option<(Date, Date)> {
    let first = Date::new(year, month, day.unwrap_or(1)).ok()?;
    Some((
        first,
        if day.is_some() {
            first
        } else {
            first.last_of_month()
        },
    ))
}

fn relative(before: &str, word: &str, today: Date) -> Option<(Date, Date)> {
    let back = |days: i8| today.checked_sub(i64::from(days).days()).ok();
    let since_monday = today.weekday().to_monday_zero_offset();
    match (before, word) {
        (_, "yesterday" | "昨天" | "昨日") | ("last", "night") => back(1).zip(back(1)),
        (_, "today" | "今天" | "今日") | ("this", "morning") => Some((today, today)),
        ("this", "week") => Some((back(since_monday)?, today)),
        ("last", "week") | (_, "上周" | "上週" | "先週") => {
            back(since_monday + 7).zip(back(since_monday + 1))
        }
        ("last", "weekend") => back(since_monday + 2).zip(back(since_monday + 1)),
        ("this", "month") => Some((today.first_of_month(), today)),
        ("last", "month") | (_, "先月") => {
            back(today.day()).map(|last| (last.first_of_month(), last))
        }
        ("last" | "on", _) => {
            let weekday = WEEKDAYS.iter().position(|name| *name == word)? as i8;
            let date = back((since_monday - weekday + 6) % 7 + 1)?;
            Some((date, date))
        }
        _ => None,
    }
}

fn month(word: &str) -> Option<i8> {
    let at = MONTHS.iter().position(|name| {
        *name == word || name[..3] == *word || (word == "sept" && name.starts_with(word))
    });
    at.map(|at| at as i8 + 1)
}

fn year(word: &str) -> Option<i16> {
    word.parse().ok().filter(|year| (1900..2200).contains(year))
}

fn number(word: &str, max: i8) -> Option<i8> {
    let digits = ["st", "nd", "rd", "th"]
        .iter()
        .find_map(|ending| word.strip_suffix(ending))
        .unwrap_or(word);
    digits
        .parse()
        .ok()
        .filter(|number| (1..=max).contains(number))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(question: &str) -> Periods {
        let mut all = Vec::new();
        words::all(question, |word| all.push(word.text.to_owned()));
        // A Wednesday.
        Periods::named(
            &all.iter().map(String::as_str).collect::<Vec<_>>(),
            Date::constant(2024, 3, 13),
        )
    }

    #[test]
    fn reads_dates_as_people_ask_them() {
        for (question, first, last) in [
            ("on 7 May, 2023?", "2023-05-07", "2023-05-07"),
            ("the 7th of May 2023", "2023-05-07", "2023-05-07"),
            ("Sept 30, 2023", "2023-09-30", "2023-09-30"),
            ("2023-05-07", "2023-05-07", "2023-05-07"),
            ("2023年5月7日", "2023-05-07", "2023-05-07"),
            ("in February 2024", "2024-02-01", "2024-02-29"),
            ("in 2022", "2022-01-01", "2022-12-31"),
            ("yesterday", "2024-03-12", "2024-03-12"),
            ("last week", "2024-03-04", "2024-03-10"),
            ("last weekend", "2024-03-09", "2024-03-10"),
            ("last Wednesday", "2024-03-06", "2024-03-06"),
            ("on Monday", "2024-03-11", "2024-03-11"),
            ("last month", "2024-02-01", "2024-02-29"),
        ] {
            assert_eq!(
                named(question).0,
                [(day(first.parse().unwrap()), day(last.parse().unwrap()))],
                "{question}"
            );
        }
        for question in ["May I ask Jan?", "they march on", "room 12", "30 February"] {
            assert!(named(question).is_empty(), "{question}");
        }
    }

    #[test]
    fn the_week_after_fits_less_well_and_a_month_alone_fits_any_year() {
        let fit = |question, date: &str| named(question).fit(day(date.parse().unwrap()));
        assert_eq!(
            ["2023-05-07", "2023-05-14", "2023-05-15"].map(|date| fit("7 May 2023", date)),
            [1.0, 0.6, 0.0]
        );
        assert_eq!(
            ["2021-06-15", "2023-06-15", "2023-08-15"].map(|date| fit("in June", date)),
            [0.8, 0.8, 0.0]
        );
    }
}
