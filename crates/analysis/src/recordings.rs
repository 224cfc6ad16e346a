//! The recordings that one command is about.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use jheft_input::{Input, progress};
use jheft_jfr::{Chunk, Metadata, Recording, Type};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::Error;
use crate::inputs::{Argument, InputKind, Inputs};
use crate::query::{Filter, Scope};
use crate::runs::Runs;
use crate::settings::Settings;

pub struct Recordings {
    files: Arc<[Recording]>,
    /// Each chunk's file, and its position there. Other modules name a chunk by its position in this list.
    chunks: Vec<(usize, usize)>,
    runs: OnceLock<Runs>,
    settings: OnceLock<Settings>,
    left_out: Vec<String>,
}

impl Recordings {
    pub fn open(paths: &[PathBuf]) -> Result<Self, Error> {
        Self::read(Inputs::open(paths)?)
    }

    /// A folder or an archive stands for the recordings in it. Of those, an unreadable one is named and left out.
    pub fn read(inputs: Inputs) -> Result<Self, Error> {
        let (mut files, mut left_out) = (Vec::new(), Vec::new());
        for (name, read) in inputs.0.into_par_iter().map(read_all).collect::<Vec<_>>() {
            let (readable, failed): (Vec<_>, Vec<_>) = read.into_iter().partition(Result::is_ok);
            let mut errors = failed.into_iter().filter_map(Result::err);
            if readable.is_empty() {
                return Err(errors.next().unwrap_or(Error::NoRecording(name)));
            }
            files.extend(readable.into_iter().flatten());
            left_out.extend(errors.map(|error| error.to_string()));
        }
        Ok(Self::new(files, left_out))
    }

    /// Fails unless every input is one.
    pub(crate) fn of(inputs: Vec<Input>) -> Result<Self, Error> {
        Ok(Self::new(inputs.into_par_iter().map(Recording::read).collect::<Result<_, _>>()?, Vec::new()))
    }

    /// Two dumps of one running recording share chunks, which must count once.
    fn new(files: Vec<Recording>, mut left_out: Vec<String>) -> Self {
        let identity = |chunk: &Chunk| chunk.header.identity();
        let all = || {
            files
                .iter()
                .enumerate()
                .flat_map(|(file, it)| it.chunks().iter().enumerate().map(move |(at, chunk)| (file, at, chunk)))
        };
        let mut fullest = FxHashMap::default();
        for (file, _, chunk) in all() {
            let best = fullest.entry(identity(chunk)).or_insert((file, 0));
            if chunk.range().len() > best.1 {
                *best = (file, chunk.range().len());
            }
        }
        let kept = all().filter(|(file, _, chunk)| fullest[&identity(chunk)].0 == *file);
        let chunks: Vec<_> = kept.map(|(file, at, _)| (file, at)).collect();
        if let repeated @ 1.. = all().count() - chunks.len() {
            left_out.push(format!("chunks that are in several files count once: {repeated} left out"));
        }
        Self { files: files.into(), chunks, runs: OnceLock::new(), settings: OnceLock::new(), left_out }
    }

    /// One JVM's life on its own. Runs count from 1.
    pub fn only_run(&self, run: usize) -> Self {
        let mut chunks: Vec<_> = self.runs().all[run - 1].chunks.iter().map(|&chunk| self.chunks[chunk]).collect();
        chunks.sort_unstable();
        let (runs, settings, left_out) = Default::default();
        Self { files: self.files.clone(), chunks, runs, settings, left_out }
    }

    /// Calls `work` in parallel with each run that the filter lets pass, its number, and the filter as it applies there.
    pub(crate) fn map_runs<T: Send>(
        &self,
        filter: &Filter,
        work: impl Fn(usize, &Self, &Filter) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        Scope::new(self, filter, |_| true)?;
        let (runs, within) =
            (filter.run.map_or(1..=self.run_count(), |run| run..=run), Filter { run: None, ..filter.clone() });
        if self.run_count() == 1 {
            return Ok(vec![work(1, self, &within)?]);
        }
        // In batches, since a thread that waits for one run's parts begins another run, and memory would know no bound.
        let runs: Vec<_> = runs.collect();
        let batches = runs
            .chunks(4 * rayon::current_num_threads())
            .flat_map(|runs| runs.par_iter().map(|&run| work(run, &self.only_run(run), &within)).collect::<Vec<_>>());
        batches.collect()
    }

    pub(crate) fn settings(&self) -> &Settings {
        self.settings.get().unwrap_or_else(|| {
            // Reading runs in parallel, which must not happen while the cell is locked.
            let settings = Settings::read(self);
            self.settings.get_or_init(|| settings)
        })
    }

    /// What to call them in a title or a message.
    pub fn title(&self) -> String {
        match self.chunks.chunk_by(|a, b| a.0 == b.0).count() {
            1 => self.chunk(0).file().to_owned(),
            _ if self.chunks.is_empty() => self.files.first().map_or("", Recording::name).to_owned(),
            files => format!("{files} recordings"),
        }
    }

    /// One line for each file with a loss. Decoding finds more, so ask when the work is done.
    pub fn warnings(&self) -> Vec<String> {
        self.left_out.iter().cloned().chain(self.files.iter().filter_map(Recording::damage)).collect()
    }

    pub fn chunk(&self, index: usize) -> &Chunk {
        let (file, at) = self.chunks[index];
        &self.files[file].chunks()[at]
    }

    pub fn chunks(&self) -> impl ExactSizeIterator<Item = &Chunk> + Clone {
        (0..self.chunks.len()).map(|index| self.chunk(index))
    }

    pub fn files(&self) -> &[Recording] {
        &self.files
    }

    /// The run that a chunk belongs to, counted from 0.
    pub fn run_of(&self, chunk: usize) -> usize {
        self.runs().of_chunk[chunk]
    }

    pub(crate) fn file_of(&self, chunk: usize) -> usize {
        self.chunks[chunk].0
    }

    pub(crate) fn runs(&self) -> &Runs {
        self.runs.get_or_init(|| Runs::find(self))
    }

    /// The number of JVM lives in the files.
    pub fn run_count(&self) -> usize {
        self.runs().all.len()
    }

    /// Runs `work` on every chunk in parallel, and gives the results in the chunks' order.
    pub fn map_chunks<'a, T: Send>(&'a self, work: impl Fn(usize, &'a Chunk) -> T + Sync) -> Vec<T> {
        progress::begin("reading", self.chunks().map(|chunk| chunk.range().len() as u64).sum());
        let each = |index| {
            let result = work(index, self.chunk(index));
            progress::advance(self.chunk(index).range().len() as u64);
            result
        };
        (0..self.chunks.len()).into_par_iter().with_max_len(1).map(each).collect()
    }

    /// How many threads one chunk should keep busy.
    pub fn threads_per_chunk(&self) -> usize {
        // With few chunks, or one far larger than the rest, threads would stand idle.
        if self.chunks.len() > 4 * rayon::current_num_threads() { 1 } else { rayon::current_num_threads() }
    }

    /// Every declared type, from the first chunk that declares its name.
    pub fn types(&self) -> Vec<(&Metadata, &Type)> {
        let mut names = FxHashSet::default();
        self.all_types().filter(|(_, ty)| names.insert(&ty.name)).collect()
    }

    /// Every declaration: a type may differ from chunk to chunk.
    pub fn all_types(&self) -> impl Iterator<Item = (&Metadata, &Type)> {
        let mut seen = FxHashSet::default();
        let distinct =
            self.chunks().map(Chunk::metadata).filter(move |&metadata| seen.insert(std::ptr::from_ref(metadata)));
        distinct.flat_map(|metadata| metadata.types().iter().map(move |ty| (metadata, ty)))
    }

    /// Whether any chunk has an event of this type.
    pub fn has_events(&self, name: &str) -> bool {
        self.chunks().any(|chunk| chunk.present_named(name).next().is_some())
    }

    /// The full name of the event type that a user means: the package may be left out.
    pub fn event_name(&self, given: &str) -> Result<String, Error> {
        let events: Vec<&Type> = self.types().into_iter().map(|(_, ty)| ty).filter(|ty| ty.is_event()).collect();
        let exact = events.iter().find(|ty| ty.name == given || ty.recorded_name == given);
        let mut short: Vec<_> = events.iter().filter(|ty| ty.simple_name() == given).collect();
        if short.iter().any(|ty| self.has_events(&ty.name)) {
            short.retain(|ty| self.has_events(&ty.name));
        }
        match (exact, short.as_slice()) {
            (Some(ty), _) | (None, &[ty]) => Ok(ty.name.clone()),
            (None, []) => Err(Error::unknown("event type", given, events.iter().map(|ty| ty.name.as_str()))),
            (None, several) => {
                let names: Vec<_> = several.iter().map(|ty| ty.name.as_str()).collect();
                Err(Error::Invalid(format!("`{given}` may be any of {}", names.join(", "))))
            }
        }
    }
}

/// Among several files, those that neither are nor claim to be recordings are passed over.
fn read_all(argument: Argument) -> (String, Vec<Result<Recording, Error>>) {
    let Argument { name, mut inputs, is_collection } = argument;
    inputs.retain(|input| {
        !is_collection || input.as_ref().map_or(true, |input| InputKind::of(input) == InputKind::Recordings)
    });
    (name, inputs.into_par_iter().map(|input| Ok(Recording::read(input?)?)).collect())
}
