mod log;
mod runs;
mod text;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use jheft_analysis::compare::{self, Comparison, Request};
use jheft_analysis::quantity::{nanos_in, parse_fraction};

use crate::args::parse_duration;
use crate::document::DocumentArgs;
use crate::inputs::InputArgs;
use crate::output::{self, FailedGate};

#[derive(clap::Args)]
pub struct Args {
    /// The runs before the change: recordings, JMH results, lists of latencies or heap dumps; a folder for those in it
    #[arg(long, num_args = 1.., value_name = "FILE", required_unless_present = "before_cmd", conflicts_with = "before_cmd", requires = "after")]
    before: Vec<PathBuf>,
    /// The runs after it
    #[arg(long, num_args = 1.., value_name = "FILE", requires = "before")]
    after: Vec<PathBuf>,
    #[command(flatten)]
    request: RequestArgs,
    /// Exit with 1 if it is this much worse, or if a caveat or too few runs prevent a verdict
    #[arg(long, value_name = "PERCENT", value_parser = parse_share)]
    fail_on_regression: Option<f64>,
    /// The profile of the differential flame graph, which is what HTML gives [default: the first that there is]
    #[arg(short, long, value_parser = ["cpu", "alloc", "lock", "io"])]
    profile: Option<String>,
    #[command(flatten)]
    document: DocumentArgs,
    #[command(flatten)]
    runs: runs::RunsArgs,
    #[command(flatten)]
    log: log::LogArgs,
}

/// The flags that `open` shares.
#[derive(clap::Args)]
pub struct RequestArgs {
    /// Your event for one request or task; costs are then per operation
    #[arg(long, value_name = "EVENT")]
    operation: Option<String>,
    /// Leave out this much of each recording's start
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    skip: Option<Duration>,
    /// The metric that decides, such as p99, cpu or gc.alloc.rate.norm [default: by the input, such as p50 and p95]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    metric: Vec<String>,
    /// A change within this is no change [default: 5%]
    #[arg(long, value_name = "PERCENT", value_parser = parse_share)]
    tolerance: Option<f64>,
    /// The application's package, where the guess is wrong
    #[arg(long, value_name = "PACKAGE", value_delimiter = ',')]
    app: Vec<String>,
    /// The column with the latencies, by its heading or its number from 1
    #[arg(long, help_heading = "Lists of latencies")]
    column: Option<String>,
    /// Of bare numbers: ns, us, ms or s [default: as the heading says, or ms]
    #[arg(long, value_parser = |unit: &str| nanos_in(unit).ok_or("write ns, us, ms or s"), help_heading = "Lists of latencies")]
    unit: Option<f64>,
    /// Read 12,5 as one number, where that is not clear
    #[arg(long, help_heading = "Lists of latencies")]
    decimal_comma: bool,
}

impl RequestArgs {
    /// `usual` is the tolerance unless one is given.
    pub fn request(self, usual: f64) -> Request {
        let Self { operation, skip, metric: metrics, tolerance, app, column, unit, decimal_comma } = self;
        let tolerance = tolerance.unwrap_or(usual);
        Request { operation, skip, metrics, tolerance, column, unit, decimal_comma, app, ..Request::default() }
    }
}

/// A bare 5 could mean 5% or five times as much.
fn parse_share(text: &str) -> Result<f64, &'static str> {
    parse_fraction(text)
        .filter(|&share| share >= 0.0 && (share < 1.0 || text.ends_with('%')))
        .ok_or("write a percentage, such as 5%")
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let Args { before, after, request, fail_on_regression, profile, document, runs, log } = args;
    let log = log.check()?;
    // A gate must not call the change that it looks for no change.
    let tolerance = fail_on_regression.map_or(compare::TOLERANCE, |size| size.min(compare::TOLERANCE));
    let (flames, explain) = (document.is_html(), log.is_some());
    let request = Request { flames, explain, ..request.request(tolerance) };
    anyhow::ensure!(
        fail_on_regression.is_none_or(|size| request.tolerance <= size),
        "--tolerance is larger than --fail-on-regression, which would hide what that looks for"
    );
    let recorded = runs.record(log.is_some(), request.operation.is_some())?;
    let sides =
        recorded.as_ref().map_or([before, after], |recorded| recorded.files.clone()).map(|files| InputArgs { files });
    let comparison = compare::compare(sides[0].open()?, sides[1].open()?, &request)?;
    output::warn(&comparison.warnings);
    let graph = flames.then(|| flame_graph(&comparison, profile.as_deref())).transpose()?;
    document.write(
        &comparison,
        |page| text::render(&comparison, page),
        |out| graph.iter().try_for_each(|graph| graph.write(out)),
    )?;
    if document.is_file() {
        output::tell(comparison.verdict.name(), &comparison.summary);
    }
    log.map(|log| log.append(&comparison, &sides)).transpose()?;
    fail_on_regression.and_then(|size| comparison.failure(size)).map_or(Ok(()), |why| Err(FailedGate(why).into()))
}

fn flame_graph(comparison: &Comparison, profile: Option<&str>) -> anyhow::Result<jheft_profile::FlamePage<f64>> {
    let difference = comparison.differences.iter().find(|it| profile.is_none_or(|profile| it.profile == profile));
    let difference = difference.with_context(|| {
        format!(
            "HTML is a differential flame graph, and these runs have no {} profile; try Markdown",
            profile.unwrap_or("recorded")
        )
    })?;
    let caveats = comparison.caveats.iter().map(|caveat| format!("{}.", caveat.title));
    Ok(difference.page(&[text::headline(comparison)].into_iter().chain(caveats).collect::<Vec<_>>()))
}
