//! Lists, a page at a time.

use serde::Serialize;

use crate::query::Cell;

/// Which rows of a list are in view.
#[derive(Debug, Clone, Default)]
pub struct Window {
    pub offset: usize,
    pub limit: usize,
    /// A column. Without one, rows keep the list's own order.
    pub sort: Option<String>,
    pub descending: bool,
    /// Only rows that hold this text, in any case.
    pub find: String,
}

#[derive(Serialize)]
pub struct Page<T> {
    /// Of all pages together.
    pub count: usize,
    pub rows: Vec<T>,
}

impl Window {
    pub(super) fn finds(&self, text: &str) -> bool {
        self.find.is_empty() || text.to_lowercase().contains(&self.find.to_lowercase())
    }

    pub(super) fn of<'t, T>(&self, rows: &'t [T]) -> &'t [T] {
        let rest = rows.get(self.offset..).unwrap_or_default();
        &rest[..rest.len().min(self.limit)]
    }

    /// `text` is what a row is found by, and `cell` gives its value in a column.
    pub(super) fn page<'t, T>(
        &self,
        rows: &'t [T],
        text: impl Fn(&T) -> String,
        cell: impl Fn(&T, &str) -> Cell,
    ) -> Page<&'t T> {
        let mut rows: Vec<_> = rows.iter().filter(|row| self.find.is_empty() || self.finds(&text(row))).collect();
        match &self.sort {
            Some(column) if self.descending => rows.sort_by_cached_key(|row| std::cmp::Reverse(cell(row, column))),
            Some(column) => rows.sort_by_cached_key(|row| cell(row, column)),
            None => {}
        }
        Page { count: rows.len(), rows: self.of(&rows).to_vec() }
    }
}

impl<T> Page<T> {
    pub fn map<U>(self, change: impl FnMut(T) -> U) -> Page<U> {
        Page { count: self.count, rows: self.rows.into_iter().map(change).collect() }
    }
}

pub(super) fn whole(number: impl Into<i128>) -> Cell {
    Cell::Integer(number.into())
}
