//! One figure on both sides, run by run.

use serde::Serialize;

use super::statistics::{Contrast, Verdict};
use crate::findings::words::{bytes, number};

pub(super) const NANOSECONDS: &str = "nanoseconds";
pub(super) const BYTES: &str = "bytes";
pub(super) const PER_SECOND: &str = "ops/s";

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Metric {
    pub name: String,
    /// The benchmark, where there are benchmarks.
    pub subject: Option<String>,
    pub unit: String,
    /// `operation` or `second`, for a cost.
    pub per: Option<&'static str>,
    /// The overall verdict follows it.
    pub primary: bool,
    pub higher_is_better: bool,
    pub before: f64,
    pub after: f64,
    pub before_runs: Vec<f64>,
    pub after_runs: Vec<f64>,
    /// As a share of `before`, with the ends of its confidence interval.
    pub change: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
    pub verdict: Verdict,
    /// Under this on both sides, no ratio between them matters.
    #[serde(skip)]
    pub(super) negligible: f64,
}

/// A value with its unit.
pub fn amount(value: f64, unit: &str) -> String {
    let figure = || {
        if value.abs() >= 999.5 {
            number(value)
        } else {
            format!("{value:.*}", (2.0 - value.abs().max(1e-3).log10().floor()) as usize)
        }
    };
    match unit {
        _ if value == 0.0 => "0".into(),
        NANOSECONDS if value.abs() < 999.5 => format!("{} ns", figure()),
        NANOSECONDS => jheft_profile::format_nanos(value),
        BYTES => bytes(value),
        _ => format!("{} {unit}", figure()),
    }
}

pub fn signed(share: f64) -> String {
    if share.abs() >= 1000.0 {
        format!("{:+.0e}%", share * 100.0)
    } else {
        format!("{:+.*}%", usize::from(share.abs() < 9.995), share * 100.0)
    }
}

impl Metric {
    /// `None` unless both sides have a value.
    pub(super) fn new(name: &str, unit: &str, runs: [Vec<f64>; 2]) -> Option<Self> {
        let [before_runs, after_runs] =
            runs.map(|runs| runs.into_iter().filter(|it| it.is_finite()).collect::<Vec<_>>());
        let (name, higher_is_better, unit) =
            (name.to_owned(), [PER_SECOND, "insns/clk"].contains(&unit), unit.to_owned());
        (!before_runs.is_empty() && !after_runs.is_empty()).then(|| Self {
            name,
            unit,
            higher_is_better,
            before_runs,
            after_runs,
            ..Self::default()
        })
    }

    pub(super) fn contrast(&self) -> Contrast {
        Contrast::of(&self.before_runs, &self.after_runs)
    }

    pub(super) fn runs(&self) -> usize {
        self.before_runs.len().min(self.after_runs.len())
    }

    pub(super) fn judge(&mut self, family: usize, tolerance: f64) {
        let contrast = self.contrast();
        (self.before, self.after, self.change) = (contrast.before, contrast.after, contrast.change());
        (self.low, self.high) = contrast.interval(family).unzip();
        let is_negligible = self.runs() > 1 && self.before.abs().max(self.after.abs()) < self.negligible;
        self.verdict =
            if is_negligible { Verdict::Same } else { contrast.verdict(family, tolerance, self.higher_is_better) };
    }

    /// How much worse it seems, as a share. Without bound where there was nothing before.
    pub fn regression(&self) -> f64 {
        let change = self.change.unwrap_or(f64::INFINITY.copysign(self.after - self.before));
        if self.higher_is_better { -change } else { change }
    }

    /// `p95 12.0 ms → 9.00 ms (-25.0%, between -30.0% and -20.0%)`.
    pub fn describe(&self) -> String {
        let interval =
            self.low.zip(self.high).map(|(low, high)| format!(", between {} and {}", signed(low), signed(high)));
        let change = self.change.map(|change| format!(" ({}{})", signed(change), interval.unwrap_or_default()));
        let name = self
            .subject
            .as_deref()
            .map_or(self.name.clone(), |subject| format!("{} {}", crate::findings::words::code(subject), self.name));
        let per = self.per.map(|per| format!(" per {per}")).unwrap_or_default();
        format!(
            "{name} {} → {}{per}{}",
            amount(self.before, &self.unit),
            amount(self.after, &self.unit),
            change.unwrap_or_default()
        )
    }
}
