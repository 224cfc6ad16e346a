//! Before and after: a verdict with its uncertainty. The unit of evidence is the run, never the events inside one.

mod benchmarks;
mod conditions;
mod heaps;
pub mod jmh;
mod latency;
mod lists;
mod metric;
mod moves;
mod operations;
mod recordings;
mod statistics;
mod verdict;

use std::time::Duration;

use jheft_input::Input;
use serde::Serialize;

use crate::error::Error;
use crate::findings::Caveat;
use crate::findings::words::code;
use crate::inputs::{InputKind, Inputs};
pub use latency::Distribution;
pub use metric::{Metric, amount, signed};
pub use moves::{Difference, Move};
pub use statistics::Verdict;

pub const TOLERANCE: f64 = 0.05;

#[derive(Clone)]
pub struct Request {
    /// The event for one request or task.
    pub operation: Option<String>,
    /// How much of each recording's start to leave out.
    pub skip: Option<Duration>,
    /// The names of the metrics that decide, in place of the usual ones.
    pub metrics: Vec<String>,
    /// A change within this share is no change.
    pub tolerance: f64,
    /// For lists of latencies: a heading or a number from 1, the nanoseconds in their unit, and what a comma means.
    pub column: Option<String>,
    pub unit: Option<f64>,
    pub decimal_comma: bool,
    pub app: Vec<String>,
    /// Also make the differential flame graphs.
    pub flames: bool,
    /// Also find what was wrong before.
    pub explain: bool,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    pub verdict: Verdict,
    pub summary: String,
    pub kind: &'static str,
    pub tolerance: f64,
    /// That all the primary metrics' intervals hold at once.
    pub confidence: f64,
    pub runs: Runs,
    /// On each side, to settle what is inconclusive.
    pub runs_needed: Option<usize>,
    pub metrics: Vec<Metric>,
    pub distribution: Option<Distribution>,
    pub moves: Vec<Move>,
    pub caveats: Vec<Caveat>,
    #[serde(skip)]
    pub differences: Vec<Difference>,
    /// Of the first run before, the finding about what changed.
    #[serde(skip)]
    pub finding: Option<String>,
    /// What was lost of the files.
    #[serde(skip)]
    pub warnings: Vec<String>,
}

#[derive(Default, Serialize)]
pub struct Runs {
    pub before: usize,
    pub after: usize,
}

/// In a folder, the first of these that it has is what it stands for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Jmh,
    Recordings,
    HeapDumps,
    Latencies,
}

impl Default for Request {
    fn default() -> Self {
        let (operation, skip, metrics, column, unit, decimal_comma, app, flames, explain) = Default::default();
        Self { operation, skip, metrics, tolerance: TOLERANCE, column, unit, decimal_comma, app, flames, explain }
    }
}

impl Comparison {
    fn of(kind: &'static str, [before, after]: [usize; 2]) -> Self {
        Self { kind, runs: Runs { before, after }, confidence: 1.0 - statistics::RISK, ..Self::default() }
    }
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

    fn describe(self) -> &'static str {
        ["a JMH result", "a recording", "a heap dump", "text, such as a list of latencies"][self as usize]
    }

    /// JMH's results may have their recordings beside them.
    fn takes(self, other: Self) -> bool {
        self == other || (self, other) == (Self::Jmh, Self::Recordings)
    }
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

/// One file under two names is an error, and a copy of it a caveat.
fn check_distinct(sides: &mut [Vec<Input>; 2]) -> Result<Option<Caveat>, Error> {
    let mut seen = rustc_hash::FxHashMap::default();
    for (side, input) in
        sides.iter().enumerate().flat_map(|(side, inputs)| inputs.iter().map(move |input| (side, input)))
    {
        if let Some(earlier) =
            seen.insert(std::fs::canonicalize(input.name()).unwrap_or_else(|_| input.name().into()), side)
        {
            let place = if earlier == side { "twice on one side" } else { "on both sides" };
            return Err(Error::Invalid(format!(
                "{}: the same file is {place}; each run needs a file of its own",
                input.name()
            )));
        }
    }
    let mut copy = None;
    for side in sides.iter_mut() {
        let mut by_content: Vec<_> =
            side.iter().enumerate().map(|(at, input)| (input.bytes().len(), input.bytes(), at)).collect();
        by_content.sort_unstable();
        let copies: Vec<_> =
            by_content.windows(2).filter(|pair| pair[0].1 == pair[1].1).map(|pair| pair[1].2).collect();
        copy = copy.or(copies
            .first()
            .map(|&at| format!("{} is a copy of another run on its side, and counts once", code(side[at].name()))));
        *side = std::mem::take(side)
            .into_iter()
            .enumerate()
            .filter(|(at, _)| !copies.contains(at))
            .map(|(_, input)| input)
            .collect();
    }
    let shared = || sides[1].iter().find(|input| sides[0].iter().any(|other| other.bytes() == input.bytes()));
    let title = copy.or_else(|| Some(format!("{} is a copy of a run before", code(shared()?.name()))));
    Ok(title.map(|title| Caveat::new("identical-files", title, "A copy is no new evidence. Measure each run anew.")))
}

pub fn compare(before: Inputs, after: Inputs, request: &Request) -> Result<Comparison, Error> {
    let ((kind, before), (other, after)) = (side(before)?, side(after)?);
    if kind != other {
        return Err(mismatch((kind, &before[0]), (other, &after[0])));
    }
    if kind != Kind::Recordings && (request.operation.is_some() || request.skip.is_some()) {
        return Err(Error::Invalid(format!(
            "--operation and --skip go with recordings, and {} is {}",
            before[0].name(),
            kind.describe()
        )));
    }
    let mut sides = [before, after];
    let copies = check_distinct(&mut sides)?;
    let losses: Vec<_> = sides
        .iter()
        .flatten()
        .filter(|_| kind == Kind::Latencies)
        .filter_map(|it| Some(format!("{}: {}", it.name(), it.loss()?)))
        .collect();
    let mut comparison = match kind {
        Kind::Jmh => benchmarks::compare(sides, request),
        Kind::Recordings => recordings::compare(sides, request),
        Kind::HeapDumps => heaps::compare(sides, request),
        Kind::Latencies => lists::compare(&sides, request),
    }?;
    comparison.tolerance = request.tolerance;
    comparison.caveats.extend(copies);
    comparison.warnings.extend(losses);
    comparison.decide(request)?;
    Ok(comparison)
}
