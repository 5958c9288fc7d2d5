//! A set of days of the week, as people write it.

use jiff::civil::Date;
use serde_json::Value;

use crate::util::time::WEEKDAYS;

const SHORT_NAME: usize = 3;

/// Monday comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Days([bool; 7]);

impl Days {
    pub const ALL: Self = Self([true; 7]);

    /// A list, or text with commas, of days, of ranges such as `mon-fri`, and of `weekdays` and
    /// `weekends`.
    pub fn parse(written: &Value) -> Option<Self> {
        let items = match written {
            Value::Array(items) => items,
            single => std::slice::from_ref(single),
        };
        let mut days = [false; 7];
        for item in items {
            for part in item.as_str()?.to_lowercase().split(',') {
                let (first, last) = range(part.trim())?;
                for step in 0..=(last + 7 - first) % 7 {
                    days[(first + step) % 7] = true;
                }
            }
        }
        days.contains(&true).then_some(Self(days))
    }

    pub fn has(self, date: Date) -> bool {
        self.0[date.weekday().to_monday_zero_offset() as usize]
    }

    /// As a record holds them.
    pub fn short_names(self) -> Vec<&'static str> {
        let chosen = WEEKDAYS.into_iter().zip(self.0).filter(|(_, is_in)| *is_in);
        chosen.map(|(name, _)| &name[..SHORT_NAME]).collect()
    }
}

/// The first and the last day that `text` stands for.
fn range(text: &str) -> Option<(usize, usize)> {
    match text {
        "weekday" | "weekdays" => Some((0, 4)),
        "weekend" | "weekends" => Some((5, 6)),
        "daily" => Some((0, 6)),
        _ => {
            let (first, last) = text.split_once(['-', '–']).unwrap_or((text, text));
            Some((number(first)?, number(last)?))
        }
    }
}

fn number(name: &str) -> Option<usize> {
    let name = name.trim().trim_end_matches('s');
    let is_meant = |full: &&str| name.len() >= SHORT_NAME && full.starts_with(name);
    WEEKDAYS.iter().position(is_meant)
}
