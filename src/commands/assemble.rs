use std::path::PathBuf;

use crate::evidence::Destination;
use crate::inputs::InputArgs;

#[derive(clap::Args)]
pub struct Args {
    /// The folder of chunk files, such as a JVM that died has left
    repository: PathBuf,
    /// The recording to make, which must not exist
    file: PathBuf,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    jheft_share::drafts::remove_on_signal()?;
    let destination = Destination::new(args.file)?;
    InputArgs { files: vec![args.repository] }.with(|recordings| destination.save_chunks(recordings.chunks()))
}
