//! Reads one part's settings. A bad value is noted by name, and the default is used for that key
//! alone. The names that a part asks for are all its settings, so any other name in its entry is
//! noted too.

use std::cell::RefCell;
use std::fmt;
use std::ops::RangeInclusive;

use serde_json::Value;

use crate::util::json::non_blank;

/// How alike two names must be, from 0 to 1, for one to be taken as a typo of the other.
const ALIKE: f64 = 0.6;

pub struct SettingsReader<'a> {
    value: &'a Value,
    name: String,
    asked: RefCell<Vec<String>>,
    problems: RefCell<Vec<Problem>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// The full name, as `openclaw config set` takes it.
    pub setting: String,
    pub cause: ProblemCause,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ProblemCause {
    BadValue {
        expected: String,
    },
    /// One entry of a list or a map, whose others still hold.
    BadEntry {
        expected: String,
    },
    /// Part of an entry that would share a folder.
    BadShare {
        expected: String,
    },
    /// `nearest` is a full name.
    UnknownName {
        nearest: Option<String>,
    },
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let setting = &self.setting;
        match &self.cause {
            ProblemCause::BadValue { expected } => write!(
                f,
                "the setting {setting} must be {expected}; using the default"
            ),
            ProblemCause::BadEntry { expected } => {
                write!(f, "{setting} must be {expected}, so it is ignored")
            }
            ProblemCause::BadShare { expected } => write!(
                f,
                "{setting} must be {expected}, so that folder is shared with nobody"
            ),
            ProblemCause::UnknownName { nearest: None } => {
                write!(f, "{setting} is not a setting, and is ignored")
            }
            ProblemCause::UnknownName {
                nearest: Some(nearest),
            } if nearest == setting => {
                write!(
                    f,
                    "{setting} is ignored, because a key holds a dot; \
                     write each part as an object inside the last"
                )
            }
            ProblemCause::UnknownName {
                nearest: Some(nearest),
            } => {
                write!(
                    f,
                    "{setting} is not a setting, and is ignored; did you mean {nearest}?"
                )
            }
        }
    }
}

impl<'a> SettingsReader<'a> {
    pub fn at(root: &'a Value, path: &[&str]) -> Self {
        let value = path.iter().fold(root, |value, key| &value[key]);
        // The host lets any hook's entry hold `env`.
        let asked = if path.starts_with(&["hooks"]) {
            vec!["env".to_owned()]
        } else {
            Vec::new()
        };
        Self {
            value,
            name: path.join("."),
            asked: asked.into(),
            problems: RefCell::default(),
        }
    }

    /// Takes `keys` for settings, although another reader asks for them.
    pub fn read_elsewhere(mut self, keys: &[&str]) -> Self {
        self.asked
            .get_mut()
            .extend(keys.iter().map(|key| (*key).to_owned()));
        self
    }

    /// The value at the dotted `key` through `convert`, or `None` if it is unset or `convert`
    /// refuses it.
    pub fn read<T>(
        &self,
        key: &str,
        expected: &str,
        convert: impl FnOnce(&'a Value) -> Option<T>,
    ) -> Option<T> {
        let converted = convert(self.find(key)?);
        if converted.is_none() {
            self.refuse(key, expected);
        }
        converted
    }

    fn find(&self, key: &str) -> Option<&'a Value> {
        self.asked.borrow_mut().push(key.to_owned());
        let (parent, leaf) = match key.rsplit_once('.') {
            Some((parent, leaf)) => (self.read(parent, "an object", as_object)?, leaf),
            None => (self.value, key),
        };
        parent.get(leaf).filter(|value| !value.is_null())
    }

    pub fn problem(&self, key: &str, expected: &str) -> Problem {
        Problem {
            setting: format!("{}.{key}", self.name),
            cause: ProblemCause::BadValue {
                expected: expected.to_owned(),
            },
        }
    }

    pub fn refuse(&self, key: &str, expected: &str) {
        let problem = self.problem(key, expected);
        let mut problems = self.problems.borrow_mut();
        if !problems.contains(&problem) {
            problems.push(problem);
        }
    }

    pub fn refuse_entry(&self, key: &str, expected: &str) {
        let expected = expected.to_owned();
        self.note(key, ProblemCause::BadEntry { expected });
    }

    pub fn refuse_share(&self, key: &str, expected: &str) {
        let expected = expected.to_owned();
        self.note(key, ProblemCause::BadShare { expected });
    }

    fn note(&self, key: &str, cause: ProblemCause) {
        let setting = format!("{}.{key}", self.name);
        self.problems.borrow_mut().push(Problem { setting, cause });
    }

    /// The list of texts at `key`, without each entry that `convert` refuses.
    pub fn entries<T>(
        &self,
        key: &str,
        expected: &str,
        convert: impl Fn(&str) -> Option<T>,
    ) -> Vec<T> {
        let list = self.find(key);
        list.map_or_else(Vec::new, |list| {
            self.entries_of(key, list, expected, convert)
        })
    }

    /// As `entries`, for a `list` under a name that the user chose.
    pub fn entries_of<T>(
        &self,
        key: &str,
        list: &Value,
        expected: &str,
        convert: impl Fn(&str) -> Option<T>,
    ) -> Vec<T> {
        let Some(list) = list.as_array() else {
            self.refuse_entry(key, "a list");
            return Vec::new();
        };
        let read = |(index, entry)| {
            let converted = non_blank(entry).and_then(&convert);
            if converted.is_none() {
                self.refuse_entry(&format!("{key}[{index}]"), expected);
            }
            converted
        };
        list.iter().enumerate().filter_map(read).collect()
    }

    pub fn flag(&self, key: &str, default: bool) -> bool {
        self.read(key, "true or false", Value::as_bool)
            .unwrap_or(default)
    }

    pub fn number(&self, key: &str, default: usize, range: RangeInclusive<usize>) -> usize {
        let expected = format!("a whole number from {} to {}", range.start(), range.end());
        let whole = |value: &Value| {
            value
                .as_f64()
                .filter(|n| n.fract() == 0.0 && *n >= 0.0)
                .map(|n| n as usize)
        };
        self.read(key, &expected, |value| {
            whole(value).filter(|number| range.contains(number))
        })
        .unwrap_or(default)
    }

    pub fn text(&self, key: &str) -> Option<&'a str> {
        self.read(key, "text that is not empty", non_blank)
    }

    /// The problems but for unknown names, which only the last reader of an entry can tell.
    pub fn bad_values(self) -> Vec<Problem> {
        self.problems.into_inner()
    }

    /// Call it once every setting has been read.
    pub fn problems(self) -> Vec<Problem> {
        self.note_unknown_names("", self.value);
        self.problems.into_inner()
    }

    fn note_unknown_names(&self, prefix: &str, group: &Value) {
        let asked = self.asked.borrow();
        for (name, value) in group.as_object().into_iter().flatten() {
            let key = format!("{prefix}{name}");
            let inside = format!("{prefix}{name}.");
            if name.contains('.') || !asked.contains(&key) {
                let full = |key: &str| format!("{}.{key}", self.name);
                let cause = ProblemCause::UnknownName {
                    nearest: nearest(&key, &asked).map(full),
                };
                self.problems.borrow_mut().push(Problem {
                    setting: full(&key),
                    cause,
                });
            } else if asked.iter().any(|other| other.starts_with(&inside)) {
                self.note_unknown_names(&inside, value);
            }
        }
    }
}

/// By the last part of each name, so that a key at the wrong level is found too. The whole name
/// breaks a tie.
fn nearest<'a>(key: &str, known: &'a [String]) -> Option<&'a str> {
    let alike = |one: &str, other: &str| {
        let [one, other] =
            [one, other].map(|name| crate::util::text::head(name, 100).to_lowercase());
        strsim::normalized_levenshtein(&one, &other)
    };
    let last = |name| str::rsplit(name, '.').next().unwrap_or(name);
    let scored = known
        .iter()
        .map(|name| (alike(last(key), last(name)), alike(key, name), name));
    let close = scored.filter(|(score, ..)| *score >= ALIKE);
    close
        .max_by(|one, other| one.0.total_cmp(&other.0).then(one.1.total_cmp(&other.1)))
        .map(|(.., name)| &**name)
}

fn as_object(value: &Value) -> Option<&Value> {
    value.is_object().then_some(value)
}
