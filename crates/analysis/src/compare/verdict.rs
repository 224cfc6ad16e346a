//! From the metrics and the caveats to one answer.

use std::collections::BTreeSet;

use super::metric::Metric;
use super::statistics::Verdict;
use super::{Comparison, Request};
use crate::error::Error;
use crate::findings::Caveat;
use crate::findings::words::{counted, percent};

/// With these, any verdict would mislead.
const BLOCKING: [&str; 6] =
    ["debugger", "failed-run", "failures-differ", "load-differs", "too-short", "warmth-differs"];
pub(super) const RUN_TIME: &str = "run-time";
const ENOUGH_RUNS: usize = 5;

impl Comparison {
    fn primaries(&self) -> impl Iterator<Item = &Metric> + Clone {
        self.metrics.iter().filter(|metric| metric.primary)
    }

    fn blocker(&self) -> Option<&Caveat> {
        self.caveats.iter().find(|caveat| BLOCKING.contains(&caveat.rule))
    }

    /// Makes the metrics of these names the primary ones, if there are any names.
    fn choose(&mut self, names: &[String]) -> Result<(), Error> {
        let known: BTreeSet<_> = self.metrics.iter().map(|metric| metric.name.as_str()).collect();
        if let Some(name) = names.iter().find(|name| !known.contains(name.as_str())) {
            let known = Vec::from_iter(known).join(", ");
            return Err(Error::Invalid(format!("there is no metric `{name}`; these runs have {known}")));
        }
        if !names.is_empty() {
            self.metrics.iter_mut().for_each(|metric| metric.primary = names.contains(&metric.name));
        }
        Ok(())
    }

    /// The primary metrics are one family, so that adding a secondary one costs the verdict nothing.
    pub(super) fn decide(&mut self, request: &Request) -> Result<(), Error> {
        self.choose(&request.metrics)?;
        let (primaries, all) = (self.primaries().count(), self.metrics.len());
        self.metrics
            .iter_mut()
            .for_each(|metric| metric.judge(if metric.primary { primaries } else { all }, request.tolerance));
        // A program that does its work sooner spends more in each second.
        if request.metrics.is_empty()
            && self.primaries().any(|metric| metric.name == RUN_TIME && metric.verdict.is_move())
        {
            self.metrics.iter_mut().for_each(|metric| metric.primary = metric.name == RUN_TIME);
        }
        let any = |verdict| self.primaries().any(|metric| metric.verdict == verdict);
        let is_mixed =
            any(Verdict::Better) && any(Verdict::Worse) && self.primaries().all(|metric| metric.subject.is_none());
        self.verdict = match () {
            () if is_mixed || self.blocker().is_some() => Verdict::Inconclusive,
            () if any(Verdict::Worse) => Verdict::Worse,
            () if any(Verdict::Better) => Verdict::Better,
            () if any(Verdict::Same) && !any(Verdict::Inconclusive) => Verdict::Same,
            () => Verdict::Inconclusive,
        };
        let fewest = self.primaries().map(Metric::runs).min().unwrap_or(0);
        if fewest < 2 {
            let title = "One run on a side proves nothing: runs of the same code differ too";
            self.caveats
                .insert(0, Caveat::new("few-runs", title, "Take five runs a side, in turns. For JMH, that is -f 5."));
            self.runs_needed = Some(ENOUGH_RUNS);
        } else if self.verdict == Verdict::Inconclusive && !is_mixed && self.blocker().is_none() {
            let open = self.primaries().filter(|metric| metric.verdict == Verdict::Inconclusive);
            self.runs_needed =
                open.filter_map(|metric| metric.contrast().runs_needed(primaries, request.tolerance)).max();
        }
        self.summary = self.summarise(is_mixed, fewest);
        Ok(())
    }

    fn summarise(&self, is_mixed: bool, fewest: usize) -> String {
        let moved = self
            .primaries()
            .filter(|metric| if is_mixed { metric.verdict.is_move() } else { metric.verdict == self.verdict });
        let mut moved: Vec<_> = moved.collect();
        moved.sort_by(|a, b| b.regression().abs().total_cmp(&a.regression().abs()));
        let more = if moved.len() > 2 { format!("; and {} more", moved.len() - 2) } else { String::new() };
        let moves = moved.iter().take(2).map(|metric| metric.describe()).collect::<Vec<_>>().join("; ") + &more;
        match (self.verdict, self.blocker(), self.runs_needed) {
            (Verdict::Better | Verdict::Worse, ..) => format!("{moves}."),
            (Verdict::Same, ..) => format!("Any change is within {}.", percent(self.tolerance)),
            (_, Some(caveat), _) => format!("{}.", caveat.title),
            _ if is_mixed => format!("The metrics move against each other: {moves}."),
            _ if fewest < 2 => "One run on a side cannot tell a change from noise. Take five a side.".into(),
            (.., Some(runs)) => format!("The noise hides any change. About {} a side would settle it.", counted(runs, "run")),
            _ => "The noise hides any change, and more runs would hardly help. Make the runs longer, or the machine quieter.".into(),
        }
    }

    /// Why a gate against regressions of this size must fail, if it must.
    pub fn failure(&self, size: f64) -> Option<String> {
        let large = || self.primaries().filter(|metric| metric.regression() >= size);
        let unproven = large().find(|metric| metric.verdict == Verdict::Inconclusive);
        let too_few = unproven.or(self.primaries().find(|metric| metric.runs() < 2));
        let worse = large()
            .find(|metric| metric.verdict == Verdict::Worse)
            .map(|metric| format!("worse: {}", metric.describe()));
        self.blocker()
            .map(|caveat| format!("there is no verdict: {}", caveat.title))
            .or(worse)
            .or(self.caveats.iter().find(|caveat| caveat.rule == "score-missing").map(|caveat| caveat.title.clone()))
            .or(too_few.map(|metric| format!("there are too few runs for a verdict on {}", metric.describe())))
    }
}

#[cfg(test)]
mod tests {
    use proptest::test_runner::{RngAlgorithm, TestRng};
    use rand::RngExt;

    use super::*;
    use crate::compare::latency::Latencies;

    fn normal(random: &mut TestRng) -> f64 {
        (-2.0 * (1.0 - random.random::<f64>()).ln()).sqrt() * (std::f64::consts::TAU * random.random::<f64>()).cos()
    }

    /// Log-normal latencies with a slow tail, times a factor for the whole run that `noise` draws.
    fn share_of(wanted: &[Verdict], change: f64, runs: usize, noise: fn(&mut TestRng) -> f64) -> f64 {
        const TRIALS: usize = 500;
        let mut random = TestRng::from_seed(RngAlgorithm::XorShift, &[7; 16]);
        let latency =
            |random: &mut TestRng| (0.3 * normal(random)).exp() * if random.random_bool(0.02) { 8.0 } else { 1.0 };
        let pool: Vec<_> = (0..50_000).map(|_| latency(&mut random)).collect();
        let trial = |_: &usize| {
            let sides = [1.0, 1.0 + change].map(|scale| {
                let run = |_| {
                    let (factor, from) = (scale * noise(&mut random), random.random_range(0..pool.len() - 1000));
                    Latencies::of(pool[from..from + 1000].iter().map(|it| it * factor).collect()).unwrap()
                };
                (0..runs).map(run).collect::<Vec<_>>()
            });
            let mut comparison = Comparison { metrics: Latencies::metrics(&sides), ..Comparison::default() };
            comparison.decide(&Request::default()).unwrap();
            wanted.contains(&comparison.verdict)
        };
        (0..TRIALS).filter(trial).count() as f64 / TRIALS as f64
    }

    fn steady(random: &mut TestRng) -> f64 {
        (0.03 * normal(random)).exp()
    }

    /// A host that is now and then slow for a whole run.
    fn skewed(random: &mut TestRng) -> f64 {
        1.0 - 0.15 * (1.0 - random.random::<f64>()).ln()
    }

    #[test]
    fn identical_code_seldom_moves() {
        for (runs, noise) in [(5, steady as fn(&mut TestRng) -> f64), (5, skewed), (2, steady)] {
            let share = share_of(&[Verdict::Better, Verdict::Worse], 0.0, runs, noise);
            assert!(share <= 0.05, "{share} with {runs} runs");
        }
    }

    #[test]
    fn five_runs_find_a_tenth() {
        for (verdict, change) in [(Verdict::Worse, 0.1), (Verdict::Better, -0.1)] {
            let share = share_of(&[verdict], change, 5, steady);
            assert!(share >= 0.9, "{share} for {change}");
        }
    }
}
