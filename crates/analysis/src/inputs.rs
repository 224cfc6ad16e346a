//! The files that a command was given, known by their content.

use std::path::{Path, PathBuf};

use jheft_input::Input;
use rayon::prelude::*;

use crate::error::Error;

/// What one argument stands for.
pub(crate) struct Argument {
    pub name: String,
    pub inputs: Vec<Result<Input, jheft_input::Error>>,
    /// A folder or an archive, which may hold other things too.
    pub is_collection: bool,
}

pub struct Inputs(pub(crate) Vec<Argument>);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum InputKind {
    Recordings,
    HeapDump,
    /// Anything else, since a thread dump may lie anywhere in a log.
    Text,
}

impl InputKind {
    /// A damaged file still says by its name what it was meant to be.
    pub(crate) fn of(input: &Input) -> Self {
        match (input.bytes(), input.name()) {
            (bytes, _) if jheft_jfr::Recording::recognises(bytes) => Self::Recordings,
            (bytes, _) if jheft_heap::hprof::Dump::recognises(bytes) => Self::HeapDump,
            (_, name) if name.ends_with(".jfr") => Self::Recordings,
            (_, name) if name.ends_with(".hprof") || name.ends_with(".phd") => Self::HeapDump,
            _ => Self::Text,
        }
    }
}

impl Inputs {
    pub fn open(paths: &[PathBuf]) -> Result<Self, Error> {
        paths.par_iter().map(|path| open(path)).collect::<Vec<_>>().into_iter().collect::<Result<_, _>>().map(Self)
    }

    /// The recordings, the heap dumps and the text among them, in that order. A kind that is missing has no arguments.
    pub fn split(self) -> [Self; 3] {
        let mut kinds = [(); 3].map(|()| Self(Vec::new()));
        for Argument { name, inputs, is_collection } in self.0 {
            let (mut readable, mut failed): ([Vec<_>; 3], Vec<_>) = Default::default();
            for input in inputs {
                match &input {
                    Ok(it) => readable[InputKind::of(it) as usize].push(input),
                    Err(_) => failed.push(input),
                }
            }
            // What could not be read is told along with the first kind that could.
            let first = readable.iter().position(|inputs| !inputs.is_empty()).unwrap_or(0);
            readable[first].append(&mut failed);
            for (kind, inputs) in readable.into_iter().enumerate().filter(|(kind, it)| *kind == first || !it.is_empty())
            {
                kinds[kind].0.push(Argument { name: name.clone(), inputs, is_collection });
            }
        }
        kinds
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn readable(&self) -> impl Iterator<Item = &Input> {
        self.0.iter().flat_map(|argument| argument.inputs.iter().flatten())
    }

    /// Of a mix, recordings come first.
    pub fn kind(&self) -> InputKind {
        let kinds = self.readable().map(InputKind::of);
        kinds.min_by_key(|kind| *kind as u8).unwrap_or(InputKind::Recordings)
    }
}

fn open(path: &Path) -> Result<Argument, Error> {
    let inputs: Vec<_> = if path.is_dir() {
        let open = |file: &PathBuf| {
            Input::open(file).map_or_else(|error| vec![Err(error)], |inputs| inputs.into_iter().map(Ok).collect())
        };
        // As a shell's `*` does. `jheft.Profiler` keeps earlier runs in hidden folders.
        let is_hidden = |file: &PathBuf| {
            file.iter().skip(path.iter().count()).any(|name| name.as_encoded_bytes().starts_with(b"."))
        };
        jheft_input::files_in(path)?.par_iter().filter(|file| !is_hidden(file)).flat_map_iter(open).collect()
    } else {
        Input::open(path)?.into_iter().map(Ok).collect()
    };
    Ok(Argument { name: path.display().to_string(), is_collection: path.is_dir() || inputs.len() != 1, inputs })
}
