use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Context;
use jheft_jfr::Chunk;

use crate::evidence::{self, Destination};
use crate::inputs::InputArgs;

const DEFAULT_CHUNKS: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    /// The recording. Its parts are NAME_0.jfr, NAME_1.jfr and so on
    file: PathBuf,
    /// The folder for the parts
    #[arg(short, long, value_name = "DIR", default_value = ".")]
    output: PathBuf,
    /// The most chunks in a part [default: 5, unless --max-size is given]
    #[arg(long, value_name = "N")]
    max_chunks: Option<NonZeroUsize>,
    /// The most bytes in a part, such as 50m; a larger chunk is a part of its own
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_size: Option<usize>,
}

fn parse_size(text: &str) -> Result<usize, &'static str> {
    let bytes = jheft_analysis::quantity::parse_bytes(text).filter(|&bytes| bytes > 0);
    bytes.map(|bytes| bytes as usize).ok_or("write a size such as 1000000 or 50m")
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let Args { file, output: folder, max_chunks, max_size } = args;
    jheft_share::drafts::remove_on_signal()?;
    let stem = evidence::stem(&file);
    let max_chunks = max_chunks.map_or(if max_size.is_some() { usize::MAX } else { DEFAULT_CHUNKS }, usize::from);
    InputArgs { files: vec![file] }.with(|recordings| {
        let parts = parts(recordings.chunks(), max_chunks, max_size.unwrap_or(usize::MAX));
        let width = parts.len().saturating_sub(1).to_string().len();
        let destination = |number| Destination::new(folder.join(format!("{stem}_{number:0width$}.jfr")));
        let destinations = (0..parts.len()).map(destination).collect::<anyhow::Result<Vec<_>>>()?;
        std::fs::create_dir_all(&folder).with_context(|| format!("cannot write {}", folder.display()))?;
        destinations.iter().zip(parts).try_for_each(|(destination, part)| destination.save_chunks(part))
    })
}

fn parts<'a>(chunks: impl Iterator<Item = &'a Chunk>, max_chunks: usize, max_size: usize) -> Vec<Vec<&'a Chunk>> {
    let (mut parts, mut size) = (Vec::<Vec<_>>::new(), 0);
    for chunk in chunks {
        size += chunk.range().len();
        match parts.last_mut().filter(|part| part.len() < max_chunks && size <= max_size) {
            Some(part) => part.push(chunk),
            None => {
                parts.push(vec![chunk]);
                size = chunk.range().len();
            }
        }
    }
    parts
}
