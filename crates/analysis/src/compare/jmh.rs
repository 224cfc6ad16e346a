//! JMH's results as JSON.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::latency::Latencies;
use super::metric::{BYTES, NANOSECONDS, PER_SECOND};
use crate::quantity::{nanos_in, parse_nanos};

/// One benchmark with one set of parameters, in one mode.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Benchmark {
    pub benchmark: String,
    pub mode: String,
    #[serde(default)]
    pub params: BTreeMap<String, serde_json::Value>,
    pub(super) threads: Option<u64>,
    pub(super) measurement_batch_size: Option<u64>,
    warmup_iterations: Option<f64>,
    warmup_time: Option<String>,
    #[serde(default)]
    pub(super) jvm_args: Vec<String>,
    vm_name: Option<String>,
    jdk_version: Option<String>,
    pub(super) primary_metric: Scores,
    #[serde(default)]
    pub(super) secondary_metrics: BTreeMap<String, Scores>,
    /// `jheft.Profiler` adds these: how many the recording beside the file covers, and what is not measured.
    pub(super) operations: Option<f64>,
    #[serde(default)]
    pub(super) trim: Vec<String>,
    #[serde(default)]
    pub(super) exclude: Vec<String>,
    #[serde(default)]
    pub(super) exclude_thread: Vec<String>,
}

/// The raw data are by fork, then by iteration.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Scores {
    score: Number,
    score_unit: String,
    #[serde(default)]
    raw_data: Vec<Vec<Number>>,
    #[serde(default)]
    raw_data_histogram: Vec<Vec<Vec<(Number, Number)>>>,
}

/// JMH writes `"NaN"`, `"+INF"` and `"-INF"` as strings, none of which is a measurement.
#[derive(Clone, Copy, Deserialize)]
#[serde(from = "serde_json::Value")]
struct Number(Option<f64>);

impl From<serde_json::Value> for Number {
    fn from(value: serde_json::Value) -> Self {
        Self(value.as_f64())
    }
}

pub(super) fn is_in(bytes: &[u8]) -> bool {
    let opening = encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(1 << 20)]).0;
    opening.contains("\"primaryMetric\"") || opening.contains("\"jmhVersion\"") || is_empty_list(&opening)
}

/// What JMH writes when every benchmark has failed.
fn is_empty_list(text: &str) -> bool {
    text.chars().filter(|c| !c.is_whitespace()).eq("[]".chars())
}

/// Whether the text has the heading of JMH's other formats.
pub(super) fn is_table(text: &str) -> bool {
    let is_heading = |line: &str| ["Mode", "Score", "Unit"].iter().all(|word| line.contains(word));
    text.contains("Benchmark") && text.lines().any(|line| line.contains("Benchmark") && is_heading(line))
}

/// The results may lie in a log, as `-rff /dev/stdout` leaves them, and several may be joined.
pub fn read(bytes: &[u8]) -> Result<Vec<Benchmark>, String> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    if is_empty_list(&text) {
        return Err("it is a JMH result with no benchmark".into());
    }
    let list_in =
        |text: &str| text.match_indices('[').map(|(at, _)| at).find(|&at| text[at + 1..].trim_start().starts_with('{'));
    let (mut benchmarks, mut next) = (Vec::new(), list_in(&text).or(Some(0)));
    while let Some(start) = next {
        let mut lists = serde_json::Deserializer::from_str(&text[start..]).into_iter::<Vec<Benchmark>>();
        let list = lists.next().transpose().map_err(|error| format!("it is not a whole JMH result: {error}"))?;
        benchmarks.extend(list.into_iter().flatten());
        let end = start + lists.byte_offset();
        next = list_in(&text[end..]).map(|at| end + at).filter(|&at| text[at..].contains("\"primaryMetric\""));
    }
    Ok(benchmarks)
}

impl Benchmark {
    pub(super) fn jvm(&self) -> Option<String> {
        Some(format!("{} {}", self.vm_name.as_deref().unwrap_or("JDK"), self.jdk_version.as_ref()?))
    }

    /// Seconds, or iterations where those are single calls.
    pub(super) fn warmup(&self) -> Option<f64> {
        Some(
            self.warmup_iterations?
                * self.warmup_time.as_deref().and_then(parse_nanos).map_or(1.0, |nanos| nanos as f64 / 1e9),
        )
    }
}

impl Scores {
    /// The unit that results in any of JMH's share, and the factor to it.
    pub fn unit(&self) -> (&str, f64) {
        let time = |unit| {
            nanos_in(match unit {
                "hr" => "h",
                "day" => "d",
                other => other,
            })
        };
        let by_time = match self.score_unit.split_once('/') {
            Some(("ops", unit)) => time(unit).map(|nanos| (PER_SECOND, 1e9 / nanos)),
            Some(("B", "op")) => Some((BYTES, 1.0)),
            Some((unit, "op")) => time(unit).map(|nanos| (NANOSECONDS, nanos)),
            _ => time(&self.score_unit).map(|nanos| (NANOSECONDS, nanos)),
        };
        by_time.unwrap_or((&self.score_unit, 1.0))
    }

    /// For each fork, in `sample` mode.
    pub fn latencies(&self) -> Vec<Latencies> {
        let bin = |(value, count): &(Number, Number)| Some((value.0? * self.unit().1, count.0?));
        self.raw_data_histogram
            .iter()
            .filter_map(|fork| Latencies::of_histogram(fork.iter().flatten().filter_map(bin).collect()))
            .collect()
    }

    /// Each fork's mean. A result without raw data counts as one fork.
    pub fn forks(&self) -> Vec<f64> {
        let mean = |fork: &Vec<Number>| {
            let values: Vec<_> = fork.iter().filter_map(|it| it.0).collect();
            (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64 * self.unit().1)
        };
        let forks: Vec<_> =
            self.raw_data.iter().filter_map(mean).chain(self.latencies().iter().map(|it| it.mean)).collect();
        if forks.is_empty() { self.score.0.iter().map(|score| score * self.unit().1).collect() } else { forks }
    }
}
