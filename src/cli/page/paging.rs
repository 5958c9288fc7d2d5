//! The search in a list, and the part of it that one answer holds.

use serde::{Deserialize, Serialize};

const DEFAULT_LIMIT: usize = 50;
pub const MAX_LIMIT: usize = 200;

#[derive(Deserialize)]
pub struct Paging {
    search: Option<String>,
    offset: Option<usize>,
    limit: Option<usize>,
}

#[derive(Serialize)]
pub struct Paged<Row> {
    pub rows: Vec<Row>,
    pub total: usize,
}

/// The words that a row must hold, in lower case.
pub struct Search(Vec<String>);

impl Paging {
    pub fn search(&self) -> Search {
        let typed = self.search.as_deref().unwrap_or_default();
        Search(typed.split_whitespace().map(str::to_lowercase).collect())
    }

    pub fn slice<'a, T>(&self, all: &'a [T]) -> &'a [T] {
        let rest = all.get(self.offset.unwrap_or(0)..).unwrap_or_default();
        let limit = self.limit.unwrap_or(DEFAULT_LIMIT).min(MAX_LIMIT);
        &rest[..limit.min(rest.len())]
    }

    pub fn page<T, Row>(&self, all: &[T], row: impl FnMut(&T) -> Row) -> Paged<Row> {
        Paged {
            rows: self.slice(all).iter().map(row).collect(),
            total: all.len(),
        }
    }
}

impl Search {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn finds<'a>(&self, texts: impl IntoIterator<Item = &'a str>) -> bool {
        if self.is_empty() {
            return true;
        }
        let all = Vec::from_iter(texts).join("\n").to_lowercase();
        self.0.iter().all(|word| all.contains(word))
    }
}
