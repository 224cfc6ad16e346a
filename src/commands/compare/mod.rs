mod log;
mod runs;
mod text;

use std::path::PathBuf;

use anyhow::Context;
use jheft_analysis::compare::{self, Comparison, Request};

use crate::compare_args::{RequestArgs, parse_share};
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
