//! Opening the files that a command was given, and telling what was lost of them.

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use jheft_analysis::threads::ThreadDumps;
use jheft_analysis::{Error, Inputs, Recordings};

use crate::{output, progress, text};

#[derive(clap::Args)]
pub struct InputArgs {
    /// Files, plain or compressed; a folder for those in it; - for standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
}

impl InputArgs {
    pub fn open(&self) -> Result<Inputs, Error> {
        progress::show();
        let inputs = Inputs::open(&self.files)?;
        inputs.readable().for_each(|input| output::protect(input.name().as_ref()));
        Ok(inputs)
    }

    pub fn title(&self) -> String {
        match self.files.as_slice() {
            [file] => file.file_name().unwrap_or_default().display().to_string(),
            files => text::counted(files.len(), "file"),
        }
    }

    pub fn with<T>(&self, work: impl FnOnce(&Recordings) -> anyhow::Result<T>) -> anyhow::Result<T> {
        with_recordings(self.open()?, work)
    }
}

/// Reads the recordings for `work`, and afterwards tells what was lost of them.
pub fn with_recordings<T>(inputs: Inputs, work: impl FnOnce(&Recordings) -> anyhow::Result<T>) -> anyhow::Result<T> {
    // The process ends next, so freeing would only take time.
    let recordings = ManuallyDrop::new(Recordings::read(inputs)?);
    let result = work(&recordings);
    output::warn(&recordings.warnings());
    result
}

pub fn thread_dumps(inputs: Inputs) -> Result<ManuallyDrop<ThreadDumps>, Error> {
    let dumps = ThreadDumps::read(inputs)?;
    output::warn(&dumps.warnings);
    Ok(ManuallyDrop::new(dumps))
}

/// For a command that takes any kind of file, and has found this one to be no other.
pub fn or_anything_else(error: Error) -> anyhow::Error {
    if error.is_no_dump() {
        anyhow::anyhow!("{error}, and at byte 0 it has the mark of neither a JFR recording nor a heap dump")
    } else {
        error.into()
    }
}
