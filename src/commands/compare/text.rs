use std::io;

use jheft_analysis::compare::{Comparison, Metric, Move, amount, signed};

use crate::commands::report::caveats;
use crate::document::Document;
use crate::text::counted;

pub fn headline(comparison: &Comparison) -> String {
    format!("Verdict: {}. {}", comparison.verdict.name(), comparison.summary)
}

fn metric_row(metric: &Metric) -> Vec<String> {
    let name = metric.per.map_or(metric.name.clone(), |per| format!("{} per {per}", metric.name));
    let interval = metric.low.zip(metric.high).map(|(low, high)| format!("{} to {}", signed(low), signed(high)));
    let verdict = format!(
        "{}{}",
        metric.verdict.name(),
        if metric.primary && metric.subject.is_none() { " (decides)" } else { "" }
    );
    let figures = [
        amount(metric.before, &metric.unit),
        amount(metric.after, &metric.unit),
        metric.change.map(signed).unwrap_or_default(),
        interval.unwrap_or_default(),
    ];
    metric.subject.iter().cloned().chain([name]).chain(figures).chain([verdict]).collect()
}

fn move_row(it: &Move) -> Vec<String> {
    let noise = if it.noise == Some(true) { "within the noise" } else { "" };
    vec![it.profile.into(), amount(it.before, &it.unit), amount(it.after, &it.unit), it.name.clone(), noise.into()]
}

pub fn render(comparison: &Comparison, page: &mut Document) -> io::Result<()> {
    let Comparison { runs, metrics, moves, confidence, tolerance, .. } = comparison;
    page.title(&headline(comparison))?;
    let has_subjects = metrics.iter().any(|metric| metric.subject.is_some());
    let columns =
        &["Benchmark", "Metric", "Before", "After", "Change", "Interval", "Verdict"][usize::from(!has_subjects)..];
    // Many benchmarks have too many secondary metrics to read.
    let is_many = metrics.iter().any(|metric| metric.subject != metrics[0].subject);
    page.table(columns, metrics.iter().filter(|it| !is_many || it.primary || it.verdict.is_move()).map(metric_row))?;
    let noun = if has_subjects { "fork" } else { "run" };
    let (before, after, confidence, tolerance) =
        (counted(runs.before, noun), runs.after, confidence * 100.0, signed(*tolerance));
    page.line(&format!("{before} before and {after} after. Intervals hold together with {confidence:.0}% confidence; the tolerance is ±{}.", &tolerance[1..]))?;
    for moves in moves.chunk_by(|a, b| a.subject == b.subject) {
        let subject = moves[0].subject.as_ref().map(|subject| format!(" of {subject}")).unwrap_or_default();
        page.heading(&format!("Where it moved, per {}{subject}", moves[0].per))?;
        page.indented(|page| page.table(&["Profile", "Before", "After", "Where", ""], moves.iter().map(move_row)))?;
    }
    caveats(&comparison.caveats, page)
}
