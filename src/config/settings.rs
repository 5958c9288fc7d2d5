//! Reads one part's settings. A bad value is noted by name, and the default is used for that key alone.

use std::cell::RefCell;
use std::ops::RangeInclusive;

use serde_json::Value;

pub struct Settings<'a> {
    value: &'a Value,
    name: String,
    problems: RefCell<Vec<Problem>>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the setting {setting} must be {expected}; using the default")]
pub struct Problem {
    /// The full name, as `openclaw config set` takes it.
    pub setting: String,
    pub expected: String,
}

impl<'a> Settings<'a> {
    pub fn at(root: &'a Value, path: &[&str]) -> Self {
        let value = path.iter().fold(root, |value, key| &value[key]);
        Self { value, name: path.join("."), problems: RefCell::default() }
    }

    /// The value at the dotted `key` through `convert`, or `None` if it is unset or `convert` refuses it.
    pub fn read<T>(&self, key: &str, expected: &str, convert: impl FnOnce(&'a Value) -> Option<T>) -> Option<T> {
        let converted = convert(self.find(key)?);
        if converted.is_none() {
            self.refuse(key, expected);
        }
        converted
    }

    fn find(&self, key: &str) -> Option<&'a Value> {
        let (parent, leaf) = match key.rsplit_once('.') {
            Some((parent, leaf)) => (self.read(parent, "an object", as_object)?, leaf),
            None => (self.value, key),
        };
        parent.get(leaf).filter(|value| !value.is_null())
    }

    pub fn problem(&self, key: &str, expected: &str) -> Problem {
        Problem { setting: format!("{}.{key}", self.name), expected: expected.to_owned() }
    }

    pub fn refuse(&self, key: &str, expected: &str) {
        let problem = self.problem(key, expected);
        let mut problems = self.problems.borrow_mut();
        if !problems.contains(&problem) {
            problems.push(problem);
        }
    }

    pub fn flag(&self, key: &str, default: bool) -> bool {
        self.read(key, "true or false", Value::as_bool).unwrap_or(default)
    }

    pub fn number(&self, key: &str, default: usize, range: RangeInclusive<usize>) -> usize {
        let expected = format!("a whole number from {} to {}", range.start(), range.end());
        let whole = |value: &Value| value.as_f64().filter(|n| n.fract() == 0.0 && *n >= 0.0).map(|n| n as usize);
        self.read(key, &expected, |value| whole(value).filter(|number| range.contains(number))).unwrap_or(default)
    }

    pub fn text(&self, key: &str) -> Option<&'a str> {
        self.read(key, "text that is not empty", super::non_blank)
    }

    pub fn problems(self) -> Vec<Problem> {
        self.problems.into_inner()
    }
}

fn as_object(value: &Value) -> Option<&Value> {
    value.is_object().then_some(value)
}
