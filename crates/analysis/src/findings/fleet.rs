//! The findings of many JVMs as one list, and the JVMs by how odd they are.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::finding::{Finding, Severity};
use super::fold::worst_first;
use super::words::{code, number};

/// One JVM's findings.
pub(super) struct Member {
    pub run: usize,
    pub file: String,
    pub findings: Vec<Finding>,
}

/// One JVM, with what sets it most apart from the others.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SourceRow {
    pub run: usize,
    pub file: String,
    pub severity: Option<Severity>,
    pub title: Option<String>,
    /// How many JVMs have that finding, this one included.
    pub shared_by: usize,
    #[serde(skip)]
    weight: f64,
}

/// The same rule and method, as a fault or as information.
fn identity(finding: &Finding) -> (&'static str, Option<String>, bool) {
    (finding.rule, finding.method.clone(), finding.severity > Severity::Info)
}

/// Each finding once, as the worst JVM has it; and the JVMs, those with the rarest fault first.
pub(super) fn merge(members: Vec<Member>) -> (Vec<Finding>, Vec<SourceRow>) {
    let (mut counts, size) = (FxHashMap::default(), members.len());
    for member in &members {
        let distinct: rustc_hash::FxHashSet<_> = member.findings.iter().map(identity).collect();
        distinct.into_iter().for_each(|key| *counts.entry(key).or_insert(0) += 1);
    }
    let (mut rows, mut all) = (Vec::new(), Vec::new());
    for Member { run, file, findings } in members {
        let rarest = findings.iter().min_by_key(|it| (it.severity == Severity::Info, counts[&identity(it)]));
        rows.push(SourceRow {
            run,
            file: file.clone(),
            severity: rarest.map(|it| it.severity),
            title: rarest.map(|it| it.title.clone()),
            shared_by: rarest.map_or(0, |it| counts[&identity(it)]),
            weight: rarest.map_or(0.0, |it| it.weight),
        });
        all.extend(findings.into_iter().map(|finding| {
            let (count, size) = (number(counts[&identity(&finding)] as f64), number(size as f64));
            let title = format!("{} (in {count} of {size} JVMs)", finding.title);
            Finding { title, ..finding }
                .fact(format!("The figures are those of the worst: run {run}, in {}.", code(&file)))
        }));
    }
    worst_first(&mut all);
    let mut seen = rustc_hash::FxHashSet::default();
    all.retain(|finding| seen.insert((finding.rule, finding.method.clone())));
    let order = |row: &SourceRow| (row.severity <= Some(Severity::Info), row.severity.is_none(), row.shared_by);
    rows.sort_by(|a, b| order(a).cmp(&order(b)).then(b.weight.total_cmp(&a.weight)));
    (all, rows)
}
