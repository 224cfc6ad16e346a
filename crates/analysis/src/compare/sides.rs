//! Which files are the runs of each side, and of what kind.

use jheft_input::Input;

use super::jmh;
use crate::error::Error;
use crate::findings::Caveat;
use crate::findings::words::code;
use crate::inputs::{InputKind, Inputs};

/// In a folder, the first of these that it has is what it stands for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Jmh,
    Recordings,
    HeapDumps,
    Latencies,
}

impl Kind {
    fn of(input: &Input) -> Self {
        match InputKind::of(input) {
            InputKind::Recordings => Self::Recordings,
            InputKind::HeapDump => Self::HeapDumps,
            InputKind::Text if jmh::is_in(input.bytes()) => Self::Jmh,
            InputKind::Text => Self::Latencies,
        }
    }

    pub fn describe(self) -> &'static str {
        ["a JMH result", "a recording", "a heap dump", "text, such as a list of latencies"][self as usize]
    }

    /// JMH's results may have their recordings beside them.
    fn takes(self, other: Self) -> bool {
        self == other || (self, other) == (Self::Jmh, Self::Recordings)
    }
}

/// The files before and after, which are all of one kind.
pub(super) fn of(before: Inputs, after: Inputs) -> Result<(Kind, [Vec<Input>; 2]), Error> {
    let ((kind, before), (other, after)) = (side(before)?, side(after)?);
    if kind == other { Ok((kind, [before, after])) } else { Err(mismatch((kind, &before[0]), (other, &after[0]))) }
}

fn mismatch((kind, input): (Kind, &Input), (other_kind, other): (Kind, &Input)) -> Error {
    let (kind, other_kind) = (kind.describe(), other_kind.describe());
    Error::Invalid(format!(
        "{} is {kind}, but {} is {other_kind}; compare files of one kind",
        input.name(),
        other.name()
    ))
}

/// A run that cannot be read is an error, since a verdict without it could be another. The first input is of the kind.
fn side(inputs: Inputs) -> Result<(Kind, Vec<Input>), Error> {
    let mut all = Vec::new();
    for argument in inputs.0 {
        let found = argument
            .inputs
            .into_iter()
            .map(|input| input.map(|input| (Kind::of(&input), input)))
            .collect::<Result<Vec<_>, _>>()?;
        let own = found
            .iter()
            .map(|(kind, _)| *kind)
            .min()
            .ok_or_else(|| Error::NoData(format!("{}: there is nothing in it", argument.name)))?;
        all.extend(found.into_iter().filter(|(kind, _)| own.takes(*kind)));
    }
    all.sort_by_key(|(kind, _)| *kind);
    let (kind, first) = all.first().ok_or_else(|| Error::Invalid("each side needs a file".into()))?;
    match all.iter().find(|(other, _)| !kind.takes(*other)) {
        Some((other, input)) => Err(mismatch((*kind, first), (*other, input))),
        None => Ok((*kind, all.into_iter().map(|(_, input)| input).collect())),
    }
}

/// One file under two names is an error.
pub(super) fn check_distinct(sides: &[Vec<Input>; 2]) -> Result<(), Error> {
    let mut seen = rustc_hash::FxHashMap::default();
    for (side, inputs) in sides.iter().enumerate() {
        for name in inputs.iter().map(Input::name) {
            if let Some(earlier) = seen.insert(std::fs::canonicalize(name).unwrap_or_else(|_| name.into()), side) {
                let place = if earlier == side { "twice on one side" } else { "on both sides" };
                return Err(Error::Invalid(format!(
                    "{name}: the same file is {place}; each run needs a file of its own"
                )));
            }
        }
    }
    Ok(())
}

/// A copy on its own side counts once, and any copy is a caveat.
pub(super) fn drop_copies(sides: &mut [Vec<Input>; 2]) -> Option<Caveat> {
    let mut title = None;
    for side in sides.iter_mut() {
        for input in std::mem::take(side) {
            if has_copy(side, &input) {
                title.get_or_insert(format!(
                    "{} is a copy of another run on its side, and counts once",
                    code(input.name())
                ));
            } else {
                side.push(input);
            }
        }
    }
    let shared = || sides[1].iter().find(|input| has_copy(&sides[0], input));
    let title = title.or_else(|| Some(format!("{} is a copy of a run before", code(shared()?.name()))))?;
    Some(Caveat::new("identical-files", title, "A copy is no new evidence. Measure each run anew."))
}

fn has_copy(inputs: &[Input], input: &Input) -> bool {
    inputs.iter().any(|other| other.bytes() == input.bytes())
}
