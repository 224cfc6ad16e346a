//! One thread's rows of every table. They outlive a chunk, so that many small files still give large batches.

use std::sync::{Mutex, MutexGuard};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::rows::{Rows, Values};
use super::table::{STACKS, Table};
use super::texts::{Label, hash};
use crate::Error;

/// The size of a batch, and so of a Parquet row group before it is compressed.
const BATCH_BYTES: usize = 16 << 20;
const WORKER_BYTES: usize = 3 * BATCH_BYTES;
/// How much a worker gathers between two looks at its tables' sizes.
const LOOK_BYTES: usize = 1 << 20;

/// Takes a table's position and some of its rows, from any thread.
pub type Sink<'a> = dyn Fn(usize, Rows) -> Result<(), Error> + Sync + 'a;

pub struct Workers<'a> {
    pub tables: &'a [Table],
    /// Whether each table is written.
    pub chosen: &'a [bool],
    sink: &'a Sink<'a>,
    idle: Mutex<Vec<FxHashMap<usize, Rows>>>,
    known_stacks: Mutex<FxHashSet<i64>>,
}

pub struct Worker<'a> {
    pub all: &'a Workers<'a>,
    rows: FxHashMap<usize, Rows>,
    /// Since the last look.
    gathered: usize,
    failure: Option<Error>,
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no panic under the lock")
}

impl<'a> Workers<'a> {
    pub fn new(tables: &'a [Table], chosen: &'a [bool], sink: &'a Sink<'a>) -> Self {
        Self { tables, chosen, sink, idle: Mutex::default(), known_stacks: Mutex::default() }
    }

    /// `work` must start no parallel work, so that there are never more workers than threads.
    pub fn with(&self, work: impl FnOnce(&mut Worker)) -> Result<(), Error> {
        let rows = lock(&self.idle).pop().unwrap_or_default();
        let mut worker = Worker { all: self, rows, gathered: 0, failure: None };
        work(&mut worker);
        worker.look();
        lock(&self.idle).push(worker.rows);
        worker.failure.map_or(Ok(()), Err)
    }

    pub fn finish(self) -> Result<(), Error> {
        let rest: Vec<_> = lock(&self.idle).drain(..).flatten().collect();
        rest.into_par_iter().try_for_each(|(table, rows)| (self.sink)(table, rows))
    }
}

impl Worker<'_> {
    /// `fill` adds one value to each column, and gives the length of the texts among them.
    #[inline(always)]
    pub fn row(&mut self, table: usize, fill: impl FnOnce(&mut [Values]) -> usize) {
        if self.all.chosen[table] && self.failure.is_none() {
            let rows = self.rows.entry(table).or_insert_with(|| Rows::new(&self.all.tables[table]));
            let bytes = fill(&mut rows.columns) + 8 * rows.columns.len();
            (rows.bytes, self.gathered) = (rows.bytes + bytes, self.gathered + bytes);
            if self.gathered > LOOK_BYTES {
                self.look();
            }
        }
    }

    /// The id of a stack, root first: a hash of its frames' names, and so the same in every file, process and machine.
    /// A new stack is added to its table.
    pub fn stack<'f>(&mut self, frames: impl ExactSizeIterator<Item = &'f Label> + Clone) -> i64 {
        let id = hash(frames.clone().map(|frame| frame.hash)) as i64;
        if self.all.chosen[STACKS] && lock(&self.all.known_stacks).insert(id) {
            self.row(STACKS, |columns| {
                columns[0].integer(Some(id));
                columns[1].list(frames)
            });
        }
        id
    }

    /// Writes the largest tables' rows, until the rest is within the bounds.
    fn look(&mut self) {
        self.gathered = 0;
        while let Some((bytes, table)) = self.rows.iter().map(|(&table, rows)| (rows.bytes, table)).max()
            && (bytes > BATCH_BYTES || self.rows.values().map(|rows| rows.bytes).sum::<usize>() > WORKER_BYTES)
            && let Some(rows) = self.rows.remove(&table)
        {
            self.failure = self.failure.take().or_else(|| (self.all.sink)(table, rows).err());
        }
    }
}
