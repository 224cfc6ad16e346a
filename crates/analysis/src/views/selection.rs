//! Running a view's selection on the query engine.

use jheft_jfr::Unit;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::definition::{self, Layout, Selection, Shown};
use super::{LOCK_PARKS, ViewTable};
use crate::error::Error;
use crate::query::{Aggregate, Cell, Column, Filter, Moment, Query, Source, Table};
use crate::recordings::Recordings;
use crate::weights;

/// Events that list everything anew are written within this time.
const BATCH_NANOS: i64 = 100_000_000;

pub(super) fn source(text: &str) -> Source {
    if text == LOCK_PARKS {
        return Source { event: "jdk.ThreadPark".into(), conditions: vec![weights::lock_parks()] };
    }
    let (event, condition) = text.split_once(' ').map_or((text, None), |(event, condition)| (event, Some(condition)));
    let conditions = condition.map(|condition| condition.parse().expect("the catalogues' conditions are valid"));
    Source {
        event: if event == "*" { event.into() } else { format!("jdk.{event}") },
        conditions: conditions.into_iter().collect(),
    }
}

impl Recordings {
    pub(super) fn selection(&self, selection: &Selection, filter: &Filter) -> Result<ViewTable, Error> {
        let column = |col: &definition::Col| Column {
            field: col.field.to_owned(),
            aggregate: col.aggregate,
            sources: col.sources.to_vec(),
        };
        let is_per_run = |col: &definition::Col| match col.aggregate {
            None => selection.layout == Layout::Events || self.is_relational(col.field),
            Some(aggregate) => {
                matches!(aggregate, Aggregate::First | Aggregate::Last | Aggregate::Difference | Aggregate::Distinct)
            }
        };
        // The run comes first, and the time of a row's latest event last.
        let by_run = selection.columns.iter().any(is_per_run) && self.run_count() > 1;
        let latest = selection.latest_only.then(|| Column::of(Aggregate::Max, "startTime"));
        let query = Query {
            sources: selection.sources.iter().map(|text| source(text)).collect(),
            columns: [Column::key("")].into_iter().chain(selection.columns.iter().map(column)).chain(latest).collect(),
            each_event: selection.layout == Layout::Events,
        };
        let is_join = selection.columns.iter().any(|col| col.aggregate.is_none() && self.is_relational(col.field))
            && selection.columns.iter().any(|col| !col.sources.is_empty());
        let table = |recordings: &Self, filter: &Filter| {
            if is_join {
                recordings.whole_rows(&query, filter)
            } else if selection.between_first {
                recordings.rows_between_first(&query, filter)
            } else {
                recordings.query(&query, filter)
            }
        };
        let Table { mut headings, mut rows } =
            if by_run { self.query_each_run(&query, filter, table) } else { table(self, filter) }?;
        if selection.latest_only {
            keep_latest(&mut rows);
        }
        if let Some((position, descending)) = selection.order {
            rows.par_sort_by(|a, b| {
                if descending {
                    b[position + 1].cmp(&a[position + 1])
                } else {
                    (&a[0], &a[position + 1]).cmp(&(&b[0], &b[position + 1]))
                }
            });
        }
        headings[0].label = "Run".into();
        for (position, col) in (1..).zip(selection.columns) {
            if !col.label.is_empty() {
                col.label.clone_into(&mut headings[position].label);
            }
            if col.shown == Shown::Less {
                let less = |row: &[Cell]| {
                    Some(Cell::Integer(i128::from(row[position].integer()?) - i128::from(row[position + 1].integer()?)))
                };
                rows.iter_mut().for_each(|row| row[position] = less(row).unwrap_or_default());
            }
            if col.shown == Shown::Share {
                let total: f64 = rows.iter().filter_map(|row| row[position].number()).sum();
                rows.iter_mut().for_each(|row| {
                    row[position] = row[position].number().map_or(Cell::Null, |part| Cell::Number(part / total))
                });
                headings[position].unit = Unit::Fraction;
            }
        }
        rows.truncate(selection.limit);
        let shown: Vec<_> =
            [by_run].into_iter().chain(selection.columns.iter().map(|col| col.shown != Shown::Hidden)).collect();
        let rows = rows.into_iter().map(|row| where_shown(row, &shown)).collect();
        Ok(ViewTable {
            form: selection.layout == Layout::Form,
            columns: where_shown(headings, &shown),
            rows,
            ..ViewTable::default()
        })
    }

    /// The rows in which some event passes the filter, with the values of all their events.
    fn whole_rows(&self, query: &Query, filter: &Filter) -> Result<Table, Error> {
        let key = |row: &[Cell]| {
            where_shown(
                row.to_vec(),
                &query.columns.iter().map(|column| column.aggregate.is_none()).collect::<Vec<_>>(),
            )
        };
        let mut table = self.query(query, filter)?;
        if !filter.conditions.is_empty() {
            let chosen: rustc_hash::FxHashSet<_> = table.rows.iter().map(|row| key(row)).collect();
            table = self.query(query, &Filter { conditions: Vec::new(), ..filter.clone() })?;
            table.rows.retain(|row| chosen.contains(&key(row)));
        }
        Ok(table)
    }

    /// Of one run, from the first event of the first source to its last.
    fn rows_between_first(&self, query: &Query, filter: &Filter) -> Result<Table, Error> {
        let columns = [Aggregate::Min, Aggregate::Max].map(|end| Column::of(end, "startTime")).into();
        let spans = self.query(&Query { sources: query.sources[..1].to_vec(), columns, each_event: false }, filter)?;
        let Some([first, last]) = spans.rows.first().map(|span| [0, 1].map(|end| span[end].integer().unwrap_or(0)))
        else {
            return Ok(Table { rows: Vec::new(), ..self.query(query, filter)? });
        };
        let (from, to) = (Some(Moment::Instant(first)), Some(Moment::Instant(last.saturating_add(1))));
        self.query(query, &Filter { from, to, ..filter.clone() })
    }
}

fn where_shown<T>(items: Vec<T>, shown: &[bool]) -> Vec<T> {
    items.into_iter().zip(shown).filter_map(|(item, &shown)| shown.then_some(item)).collect()
}

/// The first cell of a row is its run, and the last the time of its latest event.
fn keep_latest(rows: &mut Vec<Vec<Cell>>) {
    let time = |row: &[Cell]| row.last().and_then(Cell::integer).unwrap_or(0);
    let mut latest = FxHashMap::default();
    for row in rows.iter() {
        latest.entry(row[0].clone()).and_modify(|latest| *latest = time(row).max(*latest)).or_insert(time(row));
    }
    rows.retain(|row| latest[&row[0]].saturating_sub(time(row)) < BATCH_NANOS);
}
