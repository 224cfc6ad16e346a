//! Profiles that arrive as lines of `root;...;leaf WEIGHT`.

use std::sync::LazyLock;

use jheft_profile::{Frame, FrameKind, ProfileBuilder, Unit, Weight};
use regex::Regex;
use rustc_hash::FxHashMap;

use crate::error::Error;
use crate::inputs::{InputKind, Inputs};
use crate::names;
use crate::query::{Filter, Pattern};
use crate::weights::{ProfileRequest, Weighed};

/// So much of a file's beginning tells whether it holds stacks.
const GLANCE: usize = 1 << 20;
/// So many lines may come before the first stack.
const MESSAGES: usize = 10;
/// Before any bracket, a time of day or Compose's bar; or a time in brackets. Frames have spaces, so its end is unknown.
static LOG_PREFIX: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^([^;\[]*(\d\d:\d\d:\d\d[^\s;]*| \|)|\[[^;\]]*\d\d:\d\d:\d\d[^;\]]*\]) [^\d]")
        .expect("a valid pattern")
});

pub struct CollapsedStacks(pub Inputs);

fn split(line: &str) -> Option<(&str, u64)> {
    let (stack, weight) = line.rsplit_once([' ', '\t'])?;
    Some((stack, weight.strip_suffix(".0").unwrap_or(weight).parse().ok()?))
}

/// Without space around it, or what `kubectl logs --prefix` puts first.
fn bare(line: &str) -> &str {
    line.strip_prefix("[pod/").and_then(|rest| rest.split_once(']')).map_or(line, |(_, rest)| rest).trim()
}

/// With their numbers, and without the comments and messages that a profiler writes first.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_message = |line: &str| line.starts_with('#') || !line.contains(';') && split(line).is_none();
    let lines = (1..).zip(text.lines()).flat_map(|(number, line)| line.split('\r').map(move |it| (number, bare(it))));
    lines.filter(|(_, line)| !line.is_empty()).skip_while(move |&(number, line)| number <= MESSAGES && is_message(line))
}

/// By its first stack, so that a later one that is wrong can be named. A line of a log may end in a number too.
fn holds_stacks(bytes: &[u8]) -> bool {
    let text = encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(GLANCE)]).0;
    let is_stack = |(_, line): (usize, &str)| {
        let (stack, weight) = line.rsplit_once([' ', '\t']).unwrap_or_default();
        weight.parse::<f64>().is_ok() && (!stack.contains(' ') || stack.contains(';') && !stack.contains("; "))
    };
    lines(&text).next().is_some_and(is_stack) && !crate::threads::is_dump(text.as_bytes())
}

fn frame(name: &str, is_simple: bool) -> Frame {
    match name.rsplit_once('.') {
        _ if name.starts_with('[') => Frame::label(name),
        Some((class, method)) if !name.contains([' ', ':']) => {
            Frame::method(if is_simple { names::simple_name(class) } else { class }, method, FrameKind::Java)
        }
        _ => Frame { name: name.into(), kind: FrameKind::Native, ..Frame::default() },
    }
}

impl CollapsedStacks {
    pub fn are_in(inputs: &Inputs) -> bool {
        inputs.kind() == InputKind::Text && inputs.readable().any(|input| holds_stacks(input.bytes()))
    }

    /// Equal stacks add up. In a folder, other files are passed over.
    pub fn profile(self, request: &ProfileRequest, unit: Unit) -> Result<Weighed, Error> {
        let ProfileRequest { filter, shape, .. } = request;
        if !(Filter { include: Vec::new(), exclude: Vec::new(), ..filter.clone() }).is_empty() {
            return Err(Error::Invalid("of the filters, collapsed stacks take only --include and --exclude".into()));
        }
        let (builder, mut notes) = (ProfileBuilder::default(), Vec::new());
        for argument in self.0.0 {
            for input in argument.inputs {
                let Ok(input) = input.map_err(|error| notes.push(format!("Left out: {error}"))) else { continue };
                if !argument.is_collection || holds_stacks(input.bytes()) {
                    add(&builder, &encoding_rs::UTF_8.decode(input.bytes()).0, request)
                        .map_err(|cause| Error::Invalid(format!("{}: {cause}", input.name())))?;
                }
            }
        }
        let profile = shape.trimmed(builder.finish(unit));
        if profile.stacks().len() == 0 {
            return Err(Error::NoData("no stack with any weight passes the filters".into()));
        }
        Ok(Weighed { notes, ..Weighed::new(profile, "Stacks") })
    }
}

fn add(builder: &ProfileBuilder, text: &str, request: &ProfileRequest) -> Result<(), String> {
    if lines(text).next().is_some() && lines(text).all(|(_, line)| LOG_PREFIX.is_match(line)) {
        return Err("each line begins with a log's time or source, which would become a frame; cut that off".into());
    }
    let (ProfileRequest { filter, shape, .. }, mut batch) = (request, builder.batch());
    let (mut known, mut ids) = (FxHashMap::default(), Vec::new());
    for (number, line) in lines(text) {
        let (stack, amount) =
            split(line).ok_or_else(|| format!("line {number} is no stack with a whole number after it"))?;
        let (mut is_included, mut is_excluded) = (filter.include.is_empty(), false);
        ids.clear();
        for name in stack.split(';') {
            let matches = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.matches(name));
            let &mut (id, includes, excludes) = known.entry(name).or_insert_with(|| {
                (builder.frame(&frame(name, shape.simple_names)), matches(&filter.include), matches(&filter.exclude))
            });
            (is_included, is_excluded) = (is_included | includes, is_excluded | excludes);
            ids.push(id);
        }
        if is_included && !is_excluded {
            batch.add(&ids, Weight { amount, samples: 1 });
        }
    }
    Ok(())
}
