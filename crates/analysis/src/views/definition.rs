//! What a view is made of.

use crate::query::Aggregate;
use crate::weights::ProfileKind;

pub struct View {
    pub name: &'static str,
    pub title: &'static str,
    pub(super) body: Body,
}

pub(super) enum Body {
    Events(Selection),
    /// The rows of a weighted profile, where the JDK would count events.
    Profile {
        kind: ProfileKind,
        only: Option<&'static str>,
        by: Key,
        heading: &'static str,
    },
}

#[derive(Clone, Copy)]
pub(super) enum Key {
    Method,
    Site,
    Thread,
    Target,
    Field(&'static str),
}

pub(super) struct Selection {
    pub layout: Layout,
    /// A type's name without `jdk.`, then perhaps a space and a condition.
    pub sources: &'static [&'static str],
    pub columns: &'static [Col],
    /// A column's position, and whether its largest value comes first. Otherwise rows go by their keys.
    pub order: Option<(usize, bool)>,
    pub limit: usize,
    /// The events list everything anew from time to time, and only the latest list counts.
    pub latest_only: bool,
    /// Only the time from the first source's first event to its last counts.
    pub between_first: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    Groups,
    /// One row for each event.
    Events,
    /// One group, written as a list of labels and values.
    Form,
}

#[derive(Clone, Copy)]
pub(super) struct Col {
    /// Empty to take the field's own label.
    pub label: &'static str,
    pub field: &'static str,
    pub aggregate: Option<Aggregate>,
    pub sources: &'static [usize],
    pub shown: Shown,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shown {
    Value,
    /// As a fraction of the column's total.
    Share,
    /// Less the next column.
    Less,
    Hidden,
}

pub(super) const fn view(name: &'static str, title: &'static str, selection: Selection) -> View {
    View { name, title, body: Body::Events(selection) }
}

pub(super) const fn weighed(
    name: &'static str,
    title: &'static str,
    kind: ProfileKind,
    by: Key,
    heading: &'static str,
) -> View {
    View { name, title, body: Body::Profile { kind, only: None, by, heading } }
}

/// The methods in one event type's part of a profile.
pub(super) const fn sampled(name: &'static str, title: &'static str, kind: ProfileKind, event: &'static str) -> View {
    View { name, title, body: Body::Profile { kind, only: Some(event), by: Key::Method, heading: "Method" } }
}

pub(super) const fn groups(sources: &'static [&'static str], columns: &'static [Col]) -> Selection {
    Selection {
        layout: Layout::Groups,
        sources,
        columns,
        order: None,
        limit: usize::MAX,
        latest_only: false,
        between_first: false,
    }
}

pub(super) const fn events(sources: &'static [&'static str], columns: &'static [Col]) -> Selection {
    Selection { layout: Layout::Events, order: Some((0, false)), ..groups(sources, columns) }
}

pub(super) const fn form(sources: &'static [&'static str], columns: &'static [Col]) -> Selection {
    Selection { layout: Layout::Form, ..groups(sources, columns) }
}

impl Selection {
    pub const fn largest(self, column: usize) -> Self {
        Self { order: Some((column, true)), ..self }
    }

    pub const fn smallest(self, column: usize) -> Self {
        Self { order: Some((column, false)), ..self }
    }

    pub const fn limit(self, limit: usize) -> Self {
        Self { limit, ..self }
    }

    pub const fn between_first(self) -> Self {
        Self { between_first: true, ..self }
    }

    pub const fn latest(self) -> Self {
        Self { latest_only: true, ..self }
    }
}

/// A key to group by or, in a list of events, just a field.
pub(super) const fn key(field: &'static str) -> Col {
    Col { label: "", field, aggregate: None, sources: &[], shown: Shown::Value }
}

pub(super) const fn of(aggregate: Aggregate, label: &'static str, field: &'static str) -> Col {
    Col { label, aggregate: Some(aggregate), ..key(field) }
}

pub(super) const fn last(field: &'static str) -> Col {
    of(Aggregate::Last, "", field)
}

pub(super) const fn count(label: &'static str) -> Col {
    of(Aggregate::Count, label, "startTime")
}

impl Col {
    pub const fn named(self, label: &'static str) -> Self {
        Self { label, ..self }
    }

    /// Takes values only from the sources at these positions.
    pub const fn from(self, sources: &'static [usize]) -> Self {
        Self { sources, ..self }
    }

    pub const fn share(self) -> Self {
        Self { shown: Shown::Share, ..self }
    }

    pub const fn less_next(self) -> Self {
        Self { shown: Shown::Less, ..self }
    }

    pub const fn hidden(self) -> Self {
        Self { shown: Shown::Hidden, ..self }
    }
}

pub(super) const TYPE: Col = key(crate::query::Column::TYPE_LABEL);
pub(super) const COUNT: Col = count("Count");
pub(super) const AVERAGE: Col = of(Aggregate::Mean, "Average", "duration");
pub(super) const P95: Col = of(Aggregate::Percentile(95.0), "P95", "duration");
pub(super) const LONGEST: Col = of(Aggregate::Max, "Longest", "duration");
pub(super) const TOTAL: Col = of(Aggregate::Sum, "Total", "duration");
