use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use jheft_analysis::query::Moment;
use jheft_analysis::{InputKind, Inputs, heap::HeapDump};
use jheft_profile::format_count;
use jheft_share::scrub::{self, Choice, Request};

use crate::evidence::{self, Destination};
use crate::inputs::{InputArgs, with_recordings};
use crate::output;
use crate::text::counted;

#[derive(clap::Args)]
pub struct Args {
    /// A recording or a heap dump, which is left as it is
    input: PathBuf,
    /// The copy, which must not exist [default: NAME-scrubbed.jfr or .hprof, beside the input]
    #[arg(conflicts_with = "output")]
    copy: Option<PathBuf>,
    /// The same, as other commands spell it
    #[arg(short, long, value_name = "COPY")]
    output: Option<PathBuf>,
    #[command(flatten)]
    choices: Option<ChoiceArgs>,
}

/// Each list is of names with commas between, which may hold * and ?.
#[derive(clap::Args, Default)]
#[command(next_help_heading = "For recordings")]
struct ChoiceArgs {
    /// Keep only these event types: 'jdk.Socket*,ExecutionSample'
    #[arg(long, value_name = "LIST")]
    include_events: Vec<String>,
    /// Drop these event types
    #[arg(long, value_name = "LIST")]
    exclude_events: Vec<String>,
    /// Keep only the events in these categories
    #[arg(long, value_name = "LIST")]
    include_categories: Vec<String>,
    /// Drop the events in these categories
    #[arg(long, value_name = "LIST")]
    exclude_categories: Vec<String>,
    /// Keep only these threads' events
    #[arg(long, value_name = "LIST")]
    include_threads: Vec<String>,
    /// Drop these threads' events
    #[arg(long, value_name = "LIST")]
    exclude_threads: Vec<String>,
    /// Start at 10s (after the recording's start), -10s (before its end), 14:30:05 or 2026-03-01T14:30:05Z
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    from: Option<Moment>,
    /// End at this time
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    to: Option<Moment>,
    /// Only drop what the flags above say, and leave passwords and environment variables in
    #[arg(long)]
    keep_secrets: bool,
}

impl ChoiceArgs {
    fn request(self) -> Request {
        let choices = |included: Vec<String>, excluded: Vec<String>| {
            let lists = included.iter().map(|list| (true, list)).chain(excluded.iter().map(|list| (false, list)));
            lists
                .map(|(includes, list)| Choice { includes, names: list.split(',').map(Into::into).collect() })
                .collect()
        };
        Request {
            events: choices(self.include_events, self.exclude_events),
            categories: choices(self.include_categories, self.exclude_categories),
            threads: choices(self.include_threads, self.exclude_threads),
            from: self.from,
            to: self.to,
            keeps_secrets: self.keep_secrets,
        }
    }
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let Args { input, copy, output, choices } = args;
    jheft_share::drafts::remove_on_signal()?;
    let (inputs, given) = (InputArgs { files: vec![input.clone()] }.open()?, copy.or(output));
    let destination = |ending| Destination::new(given.unwrap_or_else(|| default_path(&input, ending)));
    match inputs.kind() {
        InputKind::Recordings => recording(inputs, &choices.unwrap_or_default().request(), &destination("jfr")?),
        InputKind::HeapDump => {
            ensure!(choices.is_none(), "a heap dump has no events to choose from");
            heap_dump(&HeapDump::new(inputs)?, &destination("hprof")?)
        }
        InputKind::Text => bail!("{}: it is neither a recording nor a heap dump", input.display()),
    }
}

fn default_path(input: &Path, ending: &str) -> PathBuf {
    input.with_file_name(format!("{}-scrubbed.{ending}", evidence::stem(input)))
}

fn recording(inputs: Inputs, request: &Request, destination: &Destination) -> anyhow::Result<()> {
    with_recordings(inputs, |recordings| {
        let mut scrubbed = scrub::Scrubbed::default();
        destination.save(|draft| Ok(scrub::recording(recordings, request, draft).map(|it| scrubbed = it)?))?;
        for (name, (removed, all)) in scrubbed.removed {
            output::tell(
                "removed",
                &format!("{} of {} {name}", format_count(removed.into()), format_count(all.into())),
            );
        }
        if !request.keeps_secrets {
            output::tell("masked", &format!("secrets in {}", counted(scrubbed.masked as usize, "field")));
        }
        Ok(())
    })
}

fn heap_dump(dump: &HeapDump, destination: &Destination) -> anyhow::Result<()> {
    let mut arrays = 0;
    destination.save(|draft| Ok(scrub::heap_dump(dump.input(), draft).map(|count| arrays = count)?))?;
    output::tell("zeroed", &format!("{}; numbers in fields remain", counted(arrays as usize, "primitive array")));
    dump.input().loss().iter().for_each(|loss| output::tell("warning", &format!("{}: {loss}", dump.input().name())));
    Ok(())
}
