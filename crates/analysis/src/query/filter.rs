//! What every command's filter flags say.

use std::ops::Range;
use std::str::FromStr;

use jiff::tz::{Offset, TimeZone};
use jiff::{Timestamp, civil};

use super::condition::Condition;
use super::during::During;
use super::pattern::{Pattern, any_matches};
use crate::error::Error;
use crate::quantity::parse_nanos;

/// An event passes if it meets every part that is given. A type that lacks a part's field never does.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    pub from: Option<Moment>,
    pub to: Option<Moment>,
    /// Counted from 1.
    pub run: Option<usize>,
    /// Any of these.
    pub threads: Vec<Pattern>,
    /// None of these.
    pub excluded_threads: Vec<Pattern>,
    /// Some frame matches one of these.
    pub include: Vec<Pattern>,
    /// No frame matches any of these.
    pub exclude: Vec<Pattern>,
    pub conditions: Vec<Condition>,
    pub during: Option<During>,
}

impl Filter {
    pub fn is_empty(&self) -> bool {
        let Self { from, to, run, threads, excluded_threads, include, exclude, conditions, during } = self;
        from.or(*to).is_none()
            && run.is_none()
            && during.is_none()
            && conditions.is_empty()
            && [threads, excluded_threads, include, exclude].iter().all(|it| it.is_empty())
    }

    /// `None` is for an event without a thread.
    pub(crate) fn takes_thread(&self, name: Option<&str>) -> bool {
        let is_among = |patterns: &[Pattern]| name.is_some_and(|name| any_matches(patterns, name));
        (self.threads.is_empty() || is_among(&self.threads)) && !is_among(&self.excluded_threads)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Moment {
    AfterStart(i64),
    BeforeEnd(i64),
    /// Nanoseconds since the epoch.
    Instant(i64),
    /// On the recording machine's clock.
    Local(civil::DateTime),
    TimeOfDay(civil::Time),
}

pub(super) fn parse_instant(text: &str) -> Option<i64> {
    text.parse::<Timestamp>().ok()?.as_nanosecond().try_into().ok()
}

impl FromStr for Moment {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let relative = |nanos: i64| {
            if text.starts_with('-') { Self::BeforeEnd(nanos.saturating_abs()) } else { Self::AfterStart(nanos) }
        };
        let on_a_clock = || {
            let local = || text.parse().ok().map(Self::Local).or_else(|| text.parse().ok().map(Self::TimeOfDay));
            parse_instant(text).map(Self::Instant).or_else(local).filter(|_| text.contains(':'))
        };
        parse_nanos(text).map(relative).or_else(on_a_clock).ok_or_else(|| {
            Error::Invalid(
                "write 10s (after the start), -10s (before the end), 14:30:05 or 2026-03-01T14:30:05Z".into(),
            )
        })
    }
}

impl Moment {
    /// Nanoseconds since the epoch, for a run with this span on a machine with this offset from UTC.
    pub(super) fn resolve(self, span: &Range<i64>, utc_offset_seconds: i32) -> i64 {
        const DAY: i64 = 86_400_000_000_000;
        let zone = TimeZone::fixed(Offset::from_seconds(utc_offset_seconds).unwrap_or(Offset::UTC));
        let nanos =
            |local| zone.to_timestamp(local).ok().and_then(|it| it.as_nanosecond().try_into().ok()).unwrap_or(i64::MAX);
        match self {
            Self::AfterStart(offset) => span.start.saturating_add(offset),
            Self::BeforeEnd(offset) => span.end.saturating_sub(offset),
            Self::Instant(instant) => instant,
            Self::Local(local) => nanos(local),
            Self::TimeOfDay(time) => {
                // On the day that brings it nearest to the middle of the run.
                let (first, middle) = (nanos(civil::date(1970, 1, 1).to_datetime(time)), span.start.midpoint(span.end));
                first.saturating_add((middle.saturating_sub(first).saturating_add(DAY / 2) / DAY).saturating_mul(DAY))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn moments_resolve_within_a_run() {
        let at = |text| parse_instant(text).unwrap();
        let span = at("2026-03-01T22:59:00Z")..at("2026-03-01T23:01:00Z");
        let resolved = |text: &str| text.parse::<Moment>().unwrap().resolve(&span, 3600);
        for text in ["90s", "-30s", "00:00:30", "2026-03-02T00:00:30", "2026-03-01T23:00:30Z"] {
            assert_eq!(resolved(text), at("2026-03-01T23:00:30Z"), "{text}");
        }
        assert!("1500".parse::<Moment>().is_err());
    }
}
