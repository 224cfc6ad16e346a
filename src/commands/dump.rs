use std::io::{Read, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::ensure;
use jheft_attach::{Jvm, Product, interrupt};

use crate::args::parse_duration;
use crate::evidence::{Destination, DestinationArgs};
use crate::output;

#[derive(clap::Subcommand)]
pub enum Args {
    /// Several thread dumps in one file, with locks; virtual threads go to JSON files beside it
    Threads {
        /// A pid, or part of a main class's or jar's name
        target: String,
        /// How many dumps to take
        #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
        count: u32,
        /// The time between them
        #[arg(long, default_value = "2s", value_parser = parse_duration)]
        interval: Duration,
        /// Leave out virtual threads
        #[arg(long)]
        no_virtual: bool,
        #[command(flatten)]
        destination: DestinationArgs,
    },
    /// The live objects. The JVM pauses until the dump is written
    Heap {
        /// A pid, or part of a main class's or jar's name
        target: String,
        #[command(flatten)]
        destination: DestinationArgs,
    },
}

pub fn run(args: Args) -> anyhow::Result<()> {
    interrupt::catch()?;
    match args {
        Args::Threads { target, count, interval, no_virtual, destination } => {
            threads(&Jvm::find(&target)?, count, interval, !no_virtual, &destination)
        }
        Args::Heap { target, destination } => heap(&Jvm::find(&target)?, &destination),
    }
}

fn threads(
    jvm: &Jvm,
    count: u32,
    interval: Duration,
    with_virtual: bool,
    args: &DestinationArgs,
) -> anyhow::Result<()> {
    let is_piped = args.output.as_deref() == Some(Path::new("-"));
    let destination = (!is_piped).then(|| args.for_jvm(jvm, ".threads.txt")).transpose()?;
    let json = |destination: &Destination, round: u32| destination.beside(&format!(".{round}.json"));
    destination
        .iter()
        .filter(|_| with_virtual)
        .try_for_each(|it| (1..=count).try_for_each(|round| json(it, round).check()))?;
    let mut text = Vec::new();
    let take = |round: u32| -> anyhow::Result<()> {
        text.extend(jvm.thread_dump()?);
        if let Some(destination) = destination.as_ref().filter(|_| with_virtual)
            && let Some(mut all) = jvm.all_threads()?
            && has_virtual_threads(&mut all)?
        {
            json(destination, round).save_product(all)?;
        }
        Ok(())
    };
    let mut rounds = (1..=count).take_while(|&round| round == 1 || interrupt::wait(interval, |_| jvm.is_alive()));
    // What was taken before a failure is kept.
    match rounds.try_for_each(take) {
        Err(error) if text.is_empty() => return Err(error),
        taken => taken.unwrap_or_else(|error| output::tell("warning", &format!("{error:#}"))),
    }
    match destination {
        Some(destination) => destination.save(|draft| Ok(draft.write_all(&text)?)).map(drop),
        None => output::write(None, |out| {
            out.write_all(crate::text::printable_lines(&String::from_utf8_lossy(&text)).as_bytes())
        }),
    }
}

/// Java 21 does not mark them, but they all start in the same method.
fn has_virtual_threads(dump: &mut Product) -> anyhow::Result<bool> {
    let mut start = Vec::new();
    let limit = 64 << 20;
    let length = (&mut dump.file).take(limit).read_to_end(&mut start)?;
    let text = String::from_utf8_lossy(&start);
    Ok(length as u64 == limit || text.contains("VirtualThread.run(") || text.contains("\"virtual\": true"))
}

fn heap(jvm: &Jvm, args: &DestinationArgs) -> anyhow::Result<()> {
    let destination = args.for_jvm(jvm, ".hprof")?;
    let size = jheft_profile::format_bytes(jvm.heap_dump_size() as f64);
    let dump = jvm.heap_dump(destination.folder(), || {
        output::tell(
            "note",
            &format!("JVM {} will pause for a full collection and while it writes up to about {size}", jvm.pid),
        );
    })?;
    ensure!(dump.size()? > 0, "JVM {} wrote an empty dump", jvm.pid);
    destination.save_product(dump).map(drop)
}
