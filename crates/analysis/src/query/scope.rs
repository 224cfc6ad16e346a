//! A filter, checked against the recordings and ready to be bound to their types.

use std::ops::Range;

use jheft_jfr::Type;

use super::condition::Condition;
use super::during::{DuringSummary, Intervals};
use super::filter::Filter;
use super::path::{Path, thread_field};
use super::scan::{Selector, Test};
use crate::error::Error;
use crate::recordings::Recordings;

pub(crate) struct Scope<'a> {
    pub recordings: &'a Recordings,
    filter: &'a Filter,
    /// For each run, the time that passes. Empty if all time does.
    windows: Vec<Range<i64>>,
    during: Option<Intervals>,
}

impl<'a> Scope<'a> {
    /// `is_read` tells the event types that the filter will meet, one of which must have each field that it names.
    pub fn new(recordings: &'a Recordings, filter: &'a Filter, is_read: impl Fn(&Type) -> bool) -> Result<Self, Error> {
        if let Some(run) = filter.run.filter(|run| !(1..=recordings.run_count()).contains(run)) {
            return Err(Error::Invalid(format!(
                "there is no run {run}: the files hold runs 1 to {}",
                recordings.run_count()
            )));
        }
        let mut scope = Self { recordings, filter, windows: windows(recordings, filter), during: None };
        if !scope.windows.is_empty() && scope.windows.iter().all(Range::is_empty) {
            return Err(Error::Invalid("--from is not before --to".into()));
        }
        scope.check_conditions(&filter.conditions, is_read)?;
        if let Some(during) = &filter.during {
            let Filter { threads, excluded_threads, run, .. } = filter.clone();
            let outer = Filter { threads, excluded_threads, run, ..Filter::default() };
            scope.during = Some(Intervals::find(
                &Scope { recordings, filter: &outer, windows: scope.windows.clone(), during: None },
                during,
            )?);
        }
        Ok(scope)
    }

    pub(super) fn check_conditions(
        &self,
        conditions: &[Condition],
        is_read: impl Fn(&Type) -> bool,
    ) -> Result<(), Error> {
        for condition in conditions {
            check_field(self.recordings, &condition.field, &is_read)?;
            let types = self.recordings.all_types().filter(|(_, ty)| ty.is_event() && is_read(ty));
            let operands = types.filter_map(|(metadata, ty)| {
                Some(condition.operand(metadata, Path::bind(metadata, ty, &condition.field)?.leaf))
            });
            if let Some(Some(needed)) = operands.map(Result::err).min() {
                return Err(Error::Invalid(format!(
                    "`{}` is compared with {needed}, not `{}`",
                    condition.field, condition.value
                )));
            }
        }
        Ok(())
    }

    pub fn run_of(&self, chunk: usize) -> usize {
        self.recordings.run_of(chunk)
    }

    pub fn has_run(&self, run: usize) -> bool {
        self.filter.run.is_none_or(|wanted| wanted == run + 1)
    }

    /// The part of a run's span that passes.
    pub fn clip(&self, run: usize, span: &Range<i64>) -> Range<i64> {
        self.windows.get(run).map_or(span.clone(), |window| span.start.max(window.start)..span.end.min(window.end))
    }

    pub fn during_summary(&self) -> Option<DuringSummary> {
        self.during.as_ref().map(|intervals| intervals.summary.clone())
    }

    /// `None` if no event of this type in this chunk can pass.
    pub fn selector<'s>(&'s self, chunk: usize, ty: &'s Type, more: &'s [Condition]) -> Option<Selector<'s>> {
        let (filter, metadata) = (self.filter, self.recordings.chunk(chunk).metadata());
        if filter.run.is_some() && !self.has_run(self.run_of(chunk)) {
            return None;
        }
        let mut tests = Vec::new();
        for condition in more.iter().chain(&filter.conditions) {
            let path = Path::bind(metadata, ty, &condition.field)?;
            tests.push(Test::Field { operand: condition.operand(metadata, path.leaf).ok()?, path, condition });
        }
        if !filter.threads.is_empty() {
            tests.push(Test::Thread { index: thread_field(ty)?, filter });
        } else if !filter.excluded_threads.is_empty() {
            tests.extend(thread_field(ty).map(|index| Test::Thread { index, filter }));
        }
        if let Some(intervals) = &self.during {
            tests.push(Test::During { index: thread_field(ty)?, run: self.run_of(chunk), intervals });
        }
        match ty.field_index("stackTrace") {
            _ if filter.include.is_empty() && filter.exclude.is_empty() => {}
            Some(index) => tests.push(Test::Stack { index, include: &filter.include, exclude: &filter.exclude }),
            None if filter.include.is_empty() => {}
            None => return None,
        }
        let window = (!self.windows.is_empty()).then(|| self.windows[self.run_of(chunk)].clone());
        Some(Selector::new(ty, window, tests, self.recordings.threads_per_chunk()))
    }
}

impl Recordings {
    /// For each run, the time that passes. Empty if all time does.
    pub fn windows(&self, filter: &Filter) -> Result<Vec<Range<i64>>, Error> {
        Ok(Scope::new(self, filter, |_| true)?.windows)
    }
}

/// Fails with the nearest names unless one of the event types has the field.
pub(crate) fn check_field(recordings: &Recordings, field: &str, is_read: impl Fn(&Type) -> bool) -> Result<(), Error> {
    let types = || recordings.all_types().filter(|(_, ty)| ty.is_event() && is_read(ty));
    if types().next().is_none() || types().any(|(metadata, ty)| Path::bind(metadata, ty, field).is_some()) {
        return Ok(());
    }
    let fields: Vec<_> = types().flat_map(|(metadata, ty)| Path::all(metadata, ty)).collect();
    let is_as_deep = |name: &&str| name.contains('.') == field.contains('.');
    Err(Error::unknown("field", field, fields.iter().map(String::as_str).filter(is_as_deep)))
}

fn windows(recordings: &Recordings, filter: &Filter) -> Vec<Range<i64>> {
    if filter.from.is_none() && filter.to.is_none() {
        return Vec::new();
    }
    let windows = recordings.runs().all.iter().map(|run| {
        let offset = recordings.chunk(run.chunks[0]).metadata().utc_offset_seconds;
        filter.from.map_or(i64::MIN, |from| from.resolve(&run.span, offset))
            ..filter.to.map_or(i64::MAX, |to| to.resolve(&run.span, offset))
    });
    windows.collect()
}
