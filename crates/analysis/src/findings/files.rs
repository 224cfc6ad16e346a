//! A mix of files, each read as what it is.

use super::{HeapFacts, Sources};
use crate::error::Error;
use crate::heap::HeapDump;
use crate::inputs::Inputs;
use crate::recordings::Recordings;
use crate::threads::ThreadDumps;

pub struct Files {
    recordings: Option<Recordings>,
    threads: Option<ThreadDumps>,
    heaps: Vec<HeapFacts>,
}

impl Files {
    /// As [`Inputs::split`], where text in a folder of recordings or heap dumps need not be a thread dump.
    pub fn split(inputs: Inputs) -> [Inputs; 3] {
        let [recordings, heaps, mut texts] = inputs.split();
        if !(recordings.is_empty() && heaps.is_empty()) {
            texts.0.retain(|it| {
                !it.is_collection || it.inputs.iter().flatten().any(|input| crate::threads::is_dump(input.bytes()))
            });
        }
        [recordings, heaps, texts]
    }

    /// Heap dumps are analysed one at a time.
    pub fn read(inputs: Inputs) -> Result<Self, Error> {
        let [recordings, heaps, texts] = Self::split(inputs);
        let threads = (!texts.is_empty()).then(|| ThreadDumps::read(texts)).transpose()?;
        let recordings = (!recordings.is_empty()).then(|| Recordings::read(recordings)).transpose()?;
        let facts = |dump: HeapDump| dump.analyse(|heap| Ok::<_, Error>(HeapFacts::of(heap)));
        Ok(Self {
            recordings,
            threads,
            heaps: HeapDump::each(heaps)?.into_iter().map(facts).collect::<Result<_, _>>()?,
        })
    }

    pub fn sources(&self) -> Sources<'_> {
        Sources {
            recordings: self.recordings.as_ref(),
            threads: self.threads.as_ref(),
            heaps: &self.heaps,
            profiler: None,
        }
    }

    /// What was lost or left out. Decoding finds more, so ask when the work is done.
    pub fn warnings(&self) -> Vec<String> {
        let of_threads = self.threads.iter().flat_map(|threads| threads.warnings.clone());
        let of_heaps = self.heaps.iter().flat_map(|heap| heap.report.notes.clone());
        self.recordings.iter().flat_map(Recordings::warnings).chain(of_threads).chain(of_heaps).collect()
    }
}
