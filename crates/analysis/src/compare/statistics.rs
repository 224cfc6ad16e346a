//! The two-sample t interval, on logarithms where all values are positive, so that a change is a ratio and skew does no harm.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

/// The chance of any false move among one family of metrics. Under 5%, since real noise is not quite log-normal.
pub const RISK: f64 = 0.04;
const MOST_RUNS: usize = 200;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Better,
    Worse,
    Same,
    #[default]
    Inconclusive,
}

/// The difference between two sets of runs.
pub(super) struct Contrast {
    /// Geometric means where the scale is logarithmic.
    pub before: f64,
    pub after: f64,
    is_logarithmic: bool,
    difference: f64,
    /// Each side's variance and number of runs.
    sides: [(f64, f64); 2],
}

impl Verdict {
    pub fn name(self) -> &'static str {
        ["better", "worse", "same", "inconclusive"][self as usize]
    }

    pub fn is_move(self) -> bool {
        matches!(self, Self::Better | Self::Worse)
    }
}

impl Contrast {
    pub fn of(before: &[f64], after: &[f64]) -> Self {
        Self::on_scale(before, after, before.iter().chain(after).all(|&value| value > 0.0))
    }

    pub fn linear(before: &[f64], after: &[f64]) -> Self {
        Self::on_scale(before, after, false)
    }

    fn on_scale(before: &[f64], after: &[f64], is_logarithmic: bool) -> Self {
        let scaled = [before, after]
            .map(|runs| runs.iter().map(|&it| if is_logarithmic { it.ln() } else { it }).collect::<Vec<_>>());
        let means = scaled.each_ref().map(|runs| runs.mean());
        let typical = |runs: &[f64], mean: f64| match runs {
            [only] => *only,
            _ if is_logarithmic => mean.exp(),
            _ => mean,
        };
        let sides = scaled.each_ref().map(|runs| (runs.variance(), runs.len() as f64));
        Self {
            before: typical(before, means[0]),
            after: typical(after, means[1]),
            is_logarithmic,
            difference: means[1] - means[0],
            sides,
        }
    }

    /// Half the interval's width, with Bonferroni's correction for a family of this many. `None` with one run on a side.
    fn margin(sides: [(f64, f64); 2], family: usize) -> Option<f64> {
        let [a, b] = sides.map(|(variance, runs)| variance / runs);
        if a + b == 0.0 {
            return Some(0.0);
        }
        // With equal runs Student's interval holds up under unequal variances, and Welch's wastes the few runs.
        let welch = || 1.0 / ((a / (a + b)).powi(2) / (sides[0].1 - 1.0) + (b / (a + b)).powi(2) / (sides[1].1 - 1.0));
        let freedom = if sides[0].1 == sides[1].1 { 2.0 * sides[0].1 - 2.0 } else { welch() };
        let t = StudentsT::new(0.0, 1.0, freedom).ok()?.inverse_cdf(1.0 - RISK / 2.0 / family.max(1) as f64);
        Some(t * (a + b).sqrt()).filter(|margin| margin.is_finite())
    }

    fn relative(&self, difference: f64) -> Option<f64> {
        let relative = if self.is_logarithmic { difference.exp_m1() } else { difference / self.before.abs() };
        if difference == 0.0 { Some(0.0) } else { Some(relative).filter(|it| it.is_finite()) }
    }

    /// As a share of what it was before.
    pub fn change(&self) -> Option<f64> {
        self.relative(self.difference)
    }

    pub fn interval(&self, family: usize) -> Option<(f64, f64)> {
        self.around(Self::margin(self.sides, family)?)
    }

    fn around(&self, margin: f64) -> Option<(f64, f64)> {
        // Nothing measured here falls below zero.
        self.relative(self.difference - margin).map(|low| low.max(-1.0)).zip(self.relative(self.difference + margin))
    }

    fn verdict_with(&self, margin: Option<f64>, tolerance: f64, higher_is_better: bool) -> Verdict {
        match margin {
            Some(margin) if self.around(margin).is_some_and(|(low, high)| -tolerance <= low && high <= tolerance) => {
                Verdict::Same
            }
            Some(margin) if self.difference.abs() > margin && (self.difference > 0.0) == higher_is_better => {
                Verdict::Better
            }
            Some(margin) if self.difference.abs() > margin => Verdict::Worse,
            _ => Verdict::Inconclusive,
        }
    }

    pub fn verdict(&self, family: usize, tolerance: f64, higher_is_better: bool) -> Verdict {
        self.verdict_with(Self::margin(self.sides, family), tolerance, higher_is_better)
    }

    /// The runs a side that would probably settle it, if the change and the noise are what they seem.
    pub fn runs_needed(&self, family: usize, tolerance: f64) -> Option<usize> {
        // With the interval only just clear, half of all attempts would still fail.
        const ROOM: f64 = 1.35;
        let settles = |runs: &usize| {
            let margin = Self::margin(self.sides.map(|(variance, _)| (variance, *runs as f64)), family);
            self.verdict_with(margin.map(|margin| margin * ROOM), tolerance, false) != Verdict::Inconclusive
        };
        let candidates: Vec<_> = (self.sides[0].1.min(self.sides[1].1) as usize + 1..=MOST_RUNS).collect();
        candidates.get(candidates.partition_point(|runs| !settles(runs))).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_is_students() {
        // With equal variances of 2.5 and five runs a side, the error is 1 and there are 8 degrees of freedom. A table
        // of Student's t gives 2.449 for 98% and 2.896 for 99%.
        let contrast = Contrast::linear(&[8.0, 9.0, 10.0, 11.0, 12.0], &[13.0, 14.0, 15.0, 16.0, 17.0]);
        for (family, t) in [(1, 2.449), (2, 2.896)] {
            let (low, high) = contrast.interval(family).unwrap();
            assert!((low - (5.0 - t) / 10.0).abs() < 1e-4 && (high - (5.0 + t) / 10.0).abs() < 1e-4);
        }
    }

    #[test]
    fn one_run_or_wide_noise_is_not_the_same() {
        let verdict = |before: &[f64], after: &[f64]| Contrast::of(before, after).verdict(1, 0.05, false);
        assert_eq!(verdict(&[10.0], &[10.0]), Verdict::Inconclusive);
        assert_eq!(verdict(&[5.0, 10.0, 20.0], &[20.0, 10.0, 5.0]), Verdict::Inconclusive);
        assert_eq!(verdict(&[10.0, 10.1, 9.9], &[10.1, 10.0, 10.1]), Verdict::Same);
        assert_eq!(verdict(&[0.0, 0.0], &[0.0, 0.0]), Verdict::Same);
        assert_eq!(verdict(&[0.0, 0.0, 0.0], &[9.0, 10.0, 11.0]), Verdict::Worse);
    }
}
