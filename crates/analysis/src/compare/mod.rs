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
mod run;
mod sides;
mod statistics;
mod verdict;

use std::time::Duration;

use serde::Serialize;

use crate::error::Error;
use crate::findings::Caveat;

use crate::inputs::Inputs;
pub use latency::Distribution;
pub use metric::{Metric, amount, signed};
pub use moves::{Difference, Move};
use sides::Kind;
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

pub fn compare(before: Inputs, after: Inputs, request: &Request) -> Result<Comparison, Error> {
    let (kind, mut sides) = sides::of(before, after)?;
    if kind != Kind::Recordings && (request.operation.is_some() || request.skip.is_some()) {
        return Err(Error::Invalid(format!(
            "--operation and --skip go with recordings, and {} is {}",
            sides[0][0].name(),
            kind.describe()
        )));
    }
    sides::check_distinct(&sides)?;
    let copies = sides::drop_copies(&mut sides);
    let mut comparison = match kind {
        Kind::Jmh => benchmarks::compare(sides, request),
        Kind::Recordings => recordings::compare(sides, request),
        Kind::HeapDumps => heaps::compare(sides, request),
        Kind::Latencies => lists::compare(&sides, request),
    }?;
    comparison.tolerance = request.tolerance;
    comparison.caveats.extend(copies);

    comparison.decide(request)?;
    Ok(comparison)
}
