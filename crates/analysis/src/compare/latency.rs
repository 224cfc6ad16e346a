//! One run's latencies, reduced to their percentiles.

use serde::Serialize;

use super::metric::{Metric, NANOSECONDS};
use crate::query::percentile_of_sorted;

pub(super) struct Latencies {
    pub count: usize,
    pub mean: f64,
    /// At each of [`ranks`].
    percentiles: Vec<f64>,
}

/// Each run's latency at each percentile.
#[derive(Serialize)]
pub struct Distribution {
    unit: &'static str,
    percentiles: Vec<f64>,
    before: Vec<Vec<f64>>,
    after: Vec<Vec<f64>>,
}

/// Whole ranks lie at their own index.
fn ranks() -> impl Iterator<Item = f64> {
    (0..100).map(f64::from).chain([99.9, 100.0])
}

impl Latencies {
    /// In nanoseconds. `None` if there are none.
    pub fn of(mut values: Vec<f64>) -> Option<Self> {
        values.sort_unstable_by(f64::total_cmp);
        let percentiles = ranks().map(|rank| percentile_of_sorted(&values, rank)).collect::<Option<_>>()?;
        Some(Self { count: values.len(), mean: values.iter().sum::<f64>() / values.len() as f64, percentiles })
    }

    /// From values, each with how often it came.
    pub fn of_histogram(mut bins: Vec<(f64, f64)>) -> Option<Self> {
        bins.sort_by(|a, b| a.0.total_cmp(&b.0));
        let count = Some(bins.iter().map(|(_, count)| count).sum::<f64>()).filter(|&count| count > 0.0)?;
        let (mut at, mut below) = (0, 0.0);
        let percentiles = ranks().map(|rank| {
            while at + 1 < bins.len() && below + bins[at].1 < count * rank / 100.0 {
                (below, at) = (below + bins[at].1, at + 1);
            }
            bins[at].0
        });
        let mean = bins.iter().map(|(value, count)| value * count).sum::<f64>() / count;
        Some(Self { count: count as usize, mean, percentiles: percentiles.collect() })
    }

    /// The median and p95 are primary.
    pub fn metrics(sides: &[Vec<impl std::borrow::Borrow<Self>>; 2]) -> Vec<Metric> {
        let metric = |rank: usize| {
            let runs = sides.each_ref().map(|runs| runs.iter().map(|run| run.borrow().percentiles[rank]).collect());
            Some(Metric { primary: rank < 99, ..Metric::new(&format!("p{rank}"), NANOSECONDS, runs)? })
        };
        [50, 95, 99].into_iter().filter_map(metric).collect()
    }

    pub fn distribution(sides: &[Vec<impl std::borrow::Borrow<Self>>; 2]) -> Distribution {
        let [before, after] =
            sides.each_ref().map(|runs| runs.iter().map(|run| run.borrow().percentiles.clone()).collect());
        Distribution { unit: NANOSECONDS, percentiles: ranks().collect(), before, after }
    }
}
