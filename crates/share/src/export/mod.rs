//! Recordings as tables: one for each event type, and `samples`, `stacks` and `sources`.

mod events;
mod leaves;
mod parquet_file;
mod rows;
mod samples;
mod sources;
mod stacks;
mod table;
mod texts;
mod worker;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use arrow_array::RecordBatch;
use arrow_ipc::writer::StreamWriter;
use jheft_analysis::query::Filter;
use jheft_analysis::{Recordings, Sampler};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::Error;
use parquet_file::ParquetFile;
use table::{SAMPLES, SOURCES, STACKS, Table};
use worker::{Sink, Workers, lock};

/// Some tables of some recordings. Their rows come in no particular order.
pub struct Export<'a> {
    recordings: &'a Recordings,
    tables: Vec<Table>,
    chosen: Vec<bool>,
}

pub struct Written {
    pub tables: usize,
    pub rows: u64,
    /// The tables of an earlier export that are still in the folder.
    pub stale: Vec<PathBuf>,
}

impl<'a> Export<'a> {
    /// Of the event types, those that have events.
    pub fn all(recordings: &'a Recordings) -> Self {
        let tables = table::tables(recordings);
        let present: FxHashSet<_> = recordings.chunks().flat_map(|it| it.present_types()).map(|ty| &ty.name).collect();
        let chosen = tables.iter().enumerate().map(|(at, table)| at <= SOURCES || present.contains(&table.name));
        Self { recordings, chosen: chosen.collect(), tables }
    }

    /// An event type may go without its package, and may have no events.
    pub fn named(recordings: &'a Recordings, names: &[String]) -> Result<Self, Error> {
        let tables = table::tables(recordings);
        let mut chosen = vec![false; tables.len()];
        for name in names {
            let is_own = tables[..=SOURCES].iter().any(|table| table.name == *name);
            let name = if is_own { name.clone() } else { recordings.event_name(name)? };
            tables.iter().position(|table| table.name == name).into_iter().for_each(|at| chosen[at] = true);
        }
        Ok(Self { recordings, tables, chosen })
    }

    /// The files get their names only once all of them are whole.
    pub fn to_parquet(&self, folder: &Path) -> Result<Written, Error> {
        fs::create_dir_all(folder)?;
        let (drafts, _watch) = crate::drafts::watched(|| tempfile::Builder::new().prefix(".jheft").tempdir_in(folder))?;
        let draft = |at: usize| drafts.path().join(at.to_string());
        let create =
            |(at, table): (usize, _)| self.chosen[at].then(|| ParquetFile::create(draft(at), table)).transpose();
        let files: Vec<_> = self.tables.iter().enumerate().map(create).collect::<Result<_, _>>()?;
        self.read(&|table, rows| files[table].as_ref().map_or(Ok(()), |file| file.add(rows)))?;
        let rows = files.par_iter().flatten().map(ParquetFile::finish).sum::<Result<_, _>>()?;
        let mut written = FxHashSet::default();
        for (at, table) in self.chosen_tables() {
            let path = folder.join(format!("{}.parquet", table.file_stem));
            fs::rename(draft(at), &path)?;
            written.insert(path);
        }
        let others = fs::read_dir(folder)?.flatten().map(|entry| entry.path()).filter(|it| !written.contains(it));
        let stale = others.filter(|it| it.extension().is_some_and(|it| it == "parquet") && ParquetFile::is_ours(it));
        Ok(Written { tables: written.len(), rows, stale: stale.collect() })
    }

    /// Writes an Arrow IPC stream, which can hold only one table.
    pub fn to_arrow(&self, out: impl Write + Send, with_rows: bool) -> Result<(), Error> {
        let [(_, table)] = self.chosen_tables().collect::<Vec<_>>()[..] else {
            return Err(jheft_analysis::Error::Invalid("an Arrow stream holds exactly one table".into()).into());
        };
        let stream = Mutex::new(StreamWriter::try_new(out, &table.schema)?);
        if with_rows {
            self.read(&|_, rows| {
                let batch = RecordBatch::try_new(table.schema.clone(), rows.finish(false)?)?;
                Ok(lock(&stream).write(&batch)?)
            })?;
        }
        Ok(lock(&stream).finish()?)
    }

    fn chosen_tables(&self) -> impl Iterator<Item = (usize, &Table)> {
        self.tables.iter().enumerate().filter(|&(at, _)| self.chosen[at])
    }

    fn read(&self, sink: &Sink) -> Result<(), Error> {
        let (recordings, workers) = (self.recordings, Workers::new(&self.tables, &self.chosen, sink));
        let mut sources = Vec::new();
        workers.with(|worker| sources = sources::read(recordings, worker))?;
        let profiles =
            if self.chosen[SAMPLES] || self.chosen[STACKS] { recordings.profile_kinds() } else { Vec::new() };
        let everything = Filter::default();
        let sampler = Sampler::new(recordings, &profiles, &everything)?;
        let read = |index, _| events::read(recordings, index, &sampler, &sources[recordings.run_of(index)], &workers);
        recordings.map_chunks(read).into_iter().collect::<Result<(), _>>()?;
        workers.finish()?;
        Ok(jheft_input::check_none_shrank()?)
    }
}
