use std::io::{self, IsTerminal};
use std::mem::ManuallyDrop;
use std::path::PathBuf;

use jheft_analysis::heap::HeapDump;
use jheft_analysis::{CollapsedStacks, Events, InputKind, ProfileKind, Shape, Weighed};
use jheft_profile::{Export, Format, Unit};

use super::top::during_lines;
use crate::args::{ProfileArgs, one_of};
use crate::formats::{FORMATS, FileFormat, HTML};
use crate::inputs::{InputArgs, or_anything_else, thread_dumps, with_recordings};
use crate::output;
use crate::text::Clock;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    /// Write to this file, in the format of its ending [default: NAME-PROFILE.html]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Without -o, collapsed stacks go to standard output, as does any format into a pipe
    #[arg(long, value_parser = one_of(FORMATS, |it| it.name))]
    format: Option<FileFormat>,
    /// Put each thread's name at the root of its stacks
    #[arg(long)]
    threads: bool,
    /// Put the allocated or thrown class, the lock, the file or the host at the leaf
    #[arg(long)]
    targets: bool,
    /// Give line numbers
    #[arg(long)]
    lines: bool,
    /// Leave out packages
    #[arg(long)]
    simple: bool,
    /// Tell interpreted _[0], C1 _[1], compiled _[j], inlined _[i] and kernel _[k] frames apart
    #[arg(long)]
    kinds: bool,
    /// Merge from the leaves, to see who calls the heaviest methods
    #[arg(long)]
    reverse: bool,
    /// What the numbers in collapsed stacks count, such as bytes or nanoseconds [default: by -p, or samples]
    #[arg(long)]
    unit: Option<String>,
    #[command(flatten)]
    profile: ProfileArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let Args { input, output: path, format: given, threads, targets, lines, simple, kinds, reverse, unit, profile } =
        args;
    let file = given.map(Ok).or_else(|| path.as_deref().map(FileFormat::of)).transpose()?.unwrap_or(HTML);
    let format = file.format;
    let shape = Shape { threads, targets, lines, kinds, simple_names: simple, ..Shape::default() };
    let draw = |weighed: Weighed, what: &str| -> anyhow::Result<()> {
        let mut weighed = ManuallyDrop::new(weighed);
        if reverse && format != Format::Html {
            weighed.profile.reverse();
        }
        let (title, notes) = (format!("{}: {}", weighed.title, input.title()), &weighed.notes);
        let export =
            Export { profile: &weighed.profile, title: &title, notes, inverted: reverse, kind_suffixes: kinds };
        let is_piped = format == Format::Collapsed || (given.is_some() && !io::stdout().is_terminal());
        let chosen = (path.is_none() && !is_piped).then(|| file.default_path(&input.files[0], what));
        output::write(path.as_deref().or(chosen.as_deref()), |out| export.write(format, out))?;
        notes.iter().for_each(|note| output::tell("note", note));
        chosen.iter().for_each(|path| output::tell("wrote", &path.display().to_string()));
        Ok(())
    };
    let inputs = input.open()?;
    if inputs.kind() == InputKind::HeapDump {
        let request = profile.request(&[ProfileKind::Live], shape);
        let is_plain = request.events == Events::Profile(ProfileKind::Live) && request.filter.is_empty();
        anyhow::ensure!(is_plain, "a heap dump gives only its retained sizes, with no profile or filter");
        return HeapDump::new(inputs)?.analyse(|heap| draw(heap.profile(simple), "retained"));
    }
    if CollapsedStacks::are_in(&inputs) {
        let unit = unit.map(|name| Unit::named(&name)).or(profile.profile.map(ProfileKind::unit));
        let request = profile.request(&[], shape);
        return draw(CollapsedStacks(inputs).profile(&request, unit.unwrap_or_else(Unit::samples))?, "stacks");
    }
    anyhow::ensure!(unit.is_none(), "--unit goes with collapsed stacks");
    if inputs.kind() == InputKind::Text {
        let dumps = thread_dumps(inputs).map_err(or_anything_else)?;
        return draw(dumps.profile(&profile.request(&[ProfileKind::Wall], shape))?, "threads");
    }
    with_recordings(inputs, |recordings| {
        let (mut weighed, request) =
            profile.with_first(recordings, shape, |request| Ok((recordings.profile(&request)?, request)))?;
        weighed.notes.extend(weighed.during.iter().flat_map(|during| during_lines(during, Clock::of(recordings))));
        match &request.events {
            Events::Profile(kind) => draw(weighed, kind.name()),
            Events::Type(event) => draw(weighed, &event.replace(|c: char| !c.is_alphanumeric(), "-")),
        }
    })
}
