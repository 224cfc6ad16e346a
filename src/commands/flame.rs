use std::io::{self, IsTerminal};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use anyhow::anyhow;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use jheft_analysis::heap::HeapDump;
use jheft_analysis::{CollapsedStacks, Events, InputKind, ProfileKind, Shape, Weighed};
use jheft_profile::{Export, Format, Unit};

use super::top::during_lines;
use crate::args::{InputArgs, ProfileArgs, with_recordings};
use crate::output;
use crate::text::Clock;

/// Each format's name and file endings, its usual one first. The first ending that fits a file's name decides.
pub const FORMATS: [(Format, &str, &[&str]); 6] = [
    (Format::Html, "html", &[".html", ".htm"]),
    (Format::Svg, "svg", &[".svg"]),
    (Format::Collapsed, "collapsed", &[".collapsed", ".folded", ".txt"]),
    (Format::Firefox, "firefox", &[".firefox.json", ".firefox"]),
    (Format::Speedscope, "speedscope", &[".speedscope.json", ".speedscope", ".json"]),
    (Format::Pprof, "pprof", &[".pb.gz", ".pprof", ".pprof.gz", ".pb"]),
];

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    /// Write to this file, in the format of its ending [default: NAME-PROFILE.html]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Without -o, collapsed stacks go to standard output, as does any format into a pipe
    #[arg(long, value_parser = PossibleValuesParser::new(FORMATS.map(|(_, name, _)| name)).try_map(format_named))]
    format: Option<Format>,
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

pub fn format_named(name: String) -> Result<Format, &'static str> {
    FORMATS.iter().find(|(_, known, _)| *known == name).map(|(format, ..)| *format).ok_or("no such format")
}

fn format_of(path: &Path) -> anyhow::Result<Format> {
    let name = path.to_string_lossy().to_lowercase();
    let known = FORMATS.iter().find(|(.., endings)| endings.iter().any(|ending| name.ends_with(ending)));
    let usual = || FORMATS.map(|(.., endings)| endings[0]).join(", ");
    known
        .map(|(format, ..)| *format)
        .ok_or_else(|| anyhow!("{}: give --format, or a name that ends in {}", path.display(), usual()))
}

/// In the current folder, named after the first input.
pub fn default_path(input: &Path, what: &str, format: Format) -> PathBuf {
    let name = input.file_name().unwrap_or_default().to_string_lossy();
    let stem = name.split(".jfr").next().filter(|stem| !matches!(*stem, "" | "-")).unwrap_or("profile");
    let ending = FORMATS.iter().find(|(known, ..)| *known == format).map_or("", |(.., endings)| endings[0]);
    format!("{stem}-{what}{ending}").into()
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let Args { input, output: path, format: given, threads, targets, lines, simple, kinds, reverse, unit, profile } =
        args;
    let format = given.map(Ok).or_else(|| path.as_deref().map(format_of)).transpose()?.unwrap_or(Format::Html);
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
        let chosen = (path.is_none() && !is_piped).then(|| default_path(&input.files[0], what, format));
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
        let dumps = super::threads::read(inputs).map_err(super::threads::or_anything_else)?;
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
