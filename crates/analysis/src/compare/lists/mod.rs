//! Comparing latencies from a load tool: one to a line, or in a column.

mod cells;
mod layout;
mod list;

use jheft_input::Input;
use rayon::prelude::*;

use super::latency::Latencies;
use super::{Comparison, Request};
use crate::error::Error;
use crate::findings::Caveat;
use crate::findings::words::percent;
use cells::Commas;
use list::List;

struct Run {
    latencies: Latencies,
    /// The share of the requests.
    failed: f64,
    commas: Commas,
}

fn read(input: &Input, request: &Request) -> Result<Run, Error> {
    let run = list::read(&encoding_rs::UTF_8.decode(input.bytes()).0, request).and_then(
        |List { nanos, failures, commas }| {
            let failed = failures as f64 / (failures + nanos.len()) as f64;
            let latencies = Latencies::of(nanos).ok_or("it has no latency of a request that succeeded")?;
            Ok(Run { latencies, failed, commas })
        },
    );
    run.map_err(|cause| Error::Invalid(format!("{}: {cause}", input.name())))
}

fn failures_differ(runs: &[Vec<Run>; 2]) -> Option<Caveat> {
    let failed = runs.each_ref().map(|runs| runs.iter().map(|run| run.failed).sum::<f64>() / runs.len() as f64);
    let [before, after] = failed.map(percent);
    let title = format!("The sides fail differently: {before} of the requests before, and {after} after");
    let advice = "Only those that succeeded are compared. Find why the others fail.";
    ((failed[0] - failed[1]).abs() >= 0.01).then(|| Caveat::new("failures-differ", title, advice))
}

pub(super) fn compare(sides: &[Vec<Input>; 2], request: &Request) -> Result<Comparison, Error> {
    let [before, after] = sides.each_ref().map(|inputs| {
        let runs: Vec<_> = inputs.par_iter().map(|input| read(input, request)).collect();
        runs.into_iter().collect::<Result<Vec<_>, _>>()
    });
    let (runs, inputs) = ([before?, after?], Vec::from_iter(sides.iter().flatten()));
    let commas: Vec<_> = runs.iter().flatten().map(|run| &run.commas).collect();
    if let Some(at) = Commas::doubtful(&commas).filter(|_| !request.decimal_comma) {
        let cause = "its commas may mark thousands or decimals; take them out, or give --decimal-comma";
        return Err(Error::Invalid(format!("{}: {cause}", inputs[at].name())));
    }
    let latencies = runs.each_ref().map(|runs| runs.iter().map(|run| &run.latencies).collect::<Vec<_>>());
    Ok(Comparison {
        metrics: Latencies::metrics(&latencies),
        distribution: Some(Latencies::distribution(&latencies)),
        caveats: Vec::from_iter(failures_differ(&runs)),
        warnings: inputs.iter().filter_map(|it| Some(format!("{}: {}", it.name(), it.loss()?))).collect(),
        ..Comparison::of("latencies", runs.each_ref().map(Vec::len))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thousands_in_one_file_are_not_taken_for_decimals() {
        let sides =
            ["\"850\"\n\"860\"", "\"1,850\"\n\"1,860\""].map(|text| vec![Input::from_bytes("list", text.into())]);
        assert!(compare(&sides, &Request::default()).err().unwrap().to_string().contains("thousands"));
    }
}
