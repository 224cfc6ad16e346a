//! Finding thread dumps in files, folders and recordings.

use jheft_input::Input;
use jheft_profile::counted;
use jheft_threaddump::Dumps;

use super::ThreadDumps;
use crate::error::Error;
use crate::inputs::{InputKind, Inputs};
use crate::names;

/// Whether a file is, or is a log that holds, a thread dump.
pub fn is_dump(bytes: &[u8]) -> bool {
    let mut dumps = Dumps::default();
    let is_real = |dumps: &Dumps| {
        dumps.all.iter().flat_map(|dump| &dump.threads).any(|thread| dumps.frames(thread.stack).len() > 0)
    };
    match dumps.read("", bytes, &mut |_| ()) {
        Ok(()) => is_real(&dumps),
        Err(error) => matches!(error, jheft_threaddump::Error::Garbled(..)),
    }
}

impl ThreadDumps {
    pub fn read(inputs: Inputs) -> Result<Self, Error> {
        let mut all = Self { dumps: Dumps::default(), warnings: Vec::new() };
        for argument in inputs.0 {
            let (before, mut refusal) = (all.dumps.all.len(), None);
            for input in argument.inputs {
                match input.map_err(Error::from).and_then(|input| all.add(input)) {
                    Err(error) if error.is_no_dump() && argument.is_collection => {}
                    Err(error) if argument.is_collection => all.warnings.push(refusal.insert(error).to_string()),
                    result => result?,
                }
            }
            if all.dumps.all.len() == before {
                return Err(refusal.unwrap_or(jheft_threaddump::Error::NoDump(argument.name).into()));
            }
        }
        let cut = all.dumps.all.iter().filter(|dump| dump.is_cut);
        all.warnings.extend(
            cut.map(|dump| {
                format!("{}: a dump is cut; its {} complete threads are read", dump.file, dump.threads.len())
            }),
        );
        all.warnings.extend(all.dumps.all.iter().filter(|dump| dump.broken_threads > 0).map(|dump| {
            let threads = counted(dump.broken_threads, "thread");
            format!("{}: broken lines have lost {threads}, or some of their frames", dump.file)
        }));
        all.dumps.sort();
        Ok(all)
    }

    /// From the texts of a recording's events. One without a readable dump is no reason to lose the others.
    pub(crate) fn of_texts<'a>(file: &str, texts: impl Iterator<Item = &'a str>) -> Self {
        let mut dumps = Dumps::default();
        texts.for_each(|text| drop(dumps.read(file, text.as_bytes(), &mut |_| ())));
        dumps.sort();
        Self { dumps, warnings: Vec::new() }
    }

    fn add(&mut self, input: Input) -> Result<(), Error> {
        let name = input.name().to_owned();
        self.warnings.extend(input.loss().map(|loss| format!("{name}: {loss}")));
        if InputKind::of(&input) != InputKind::Recordings {
            jheft_input::progress::begin("reading", input.bytes().len() as u64);
            let mut trail = input.trail(0);
            let mut passed = |offset: usize| {
                jheft_input::progress::reach(offset as u64);
                trail.up_to(offset);
            };
            return Ok(self.dumps.read(&name, input.bytes(), &mut passed)?);
        }
        let (recording, before) = (jheft_jfr::Recording::read(input)?, self.dumps.all.len());
        for reader in recording.chunks().iter().map(|chunk| chunk.reader()) {
            // An event without a readable dump is no reason to lose the others.
            reader.each_named("jdk.ThreadDump", |event| {
                drop(self.dumps.read(&name, names::text(&event, "result").as_bytes(), &mut |_| ()))
            });
        }
        self.warnings.extend(recording.damage());
        if self.dumps.all.len() == before {
            return Err(Error::NoData(format!(
                "{name}: there is no thread dump in it; jdk.ThreadDump#period=10s records them"
            )));
        }
        Ok(())
    }
}
