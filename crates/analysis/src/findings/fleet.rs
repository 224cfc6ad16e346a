//! The findings of many JVMs as one list, and the JVMs by how odd they are.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::finding::{Caveat, Finding, Severity};
use super::fold::worst_first;
use super::inquiry::{Inquiry, nothing_passes};
use super::words::{code, number};
use super::{Report, Request};
use crate::error::Error;
use crate::overview::Overview;
use crate::recordings::Recordings;

/// One JVM's findings.
struct Member {
    run: usize,
    file: String,
    findings: Vec<Finding>,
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

pub(super) fn report(recordings: &Recordings, request: &Request) -> Result<Report, Error> {
    let inquiry = Inquiry { threads: None, heaps: &[], request };
    let runs = recordings.map_runs(&request.filter, |number, run, filter| {
        let recorded = match inquiry.gather(number, run, filter, None) {
            Err(Error::NoData(_)) => return Ok(None),
            recorded => recorded?,
        };
        let Report { findings, caveats, .. } = inquiry.judge(&recorded, Some(run));
        let member = Member { run: number, file: run.chunk(0).file().to_owned(), findings };
        Ok(Some((member, caveats, recorded.run, recorded.gc)))
    })?;
    let (mut overview, mut members, mut caveats) = (Overview::default(), Vec::new(), Vec::new());
    for (member, own, run, gc) in runs.into_iter().flatten() {
        members.push(member);
        caveats.extend(own);
        overview.runs.extend(run);
        overview.gc.extend(gc);
    }
    if members.is_empty() {
        return Err(nothing_passes(recordings));
    }
    // The runs' own profiles may differ in unit and in their notes, so they cannot just be added up.
    let profiles = recordings.all_profiles(&request.filter);
    overview.profiles = Overview::tops(profiles.iter().map(|(kind, weighed)| (*kind, weighed)))?;
    let caveats = merge_caveats(caveats, members.len());
    let (findings, sources) = merge(members);
    Ok(Report { findings, caveats, sources, overview, ..Report::default() })
}

fn in_some(title: &str, count: usize, size: usize) -> String {
    format!("{title} (in {} of {} JVMs)", number(count as f64), number(size as f64))
}

/// Each caveat once, as the first JVM has it.
fn merge_caveats(all: Vec<Caveat>, size: usize) -> Vec<Caveat> {
    let mut counts = Vec::<(Caveat, usize)>::new();
    for caveat in all {
        match counts.iter_mut().find(|(known, _)| (known.rule, &known.advice) == (caveat.rule, &caveat.advice)) {
            Some((_, count)) => *count += 1,
            None => counts.push((caveat, 1)),
        }
    }
    counts.into_iter().map(|(caveat, count)| Caveat { title: in_some(&caveat.title, count, size), ..caveat }).collect()
}

/// The same rule and method, as a fault or as information.
fn identity(finding: &Finding) -> (&'static str, Option<String>, bool) {
    (finding.rule, finding.method.clone(), finding.severity > Severity::Info)
}

/// Each finding once, as the worst JVM has it; and the JVMs, those with the rarest fault first.
fn merge(members: Vec<Member>) -> (Vec<Finding>, Vec<SourceRow>) {
    let (mut counts, size) = (FxHashMap::default(), members.len());
    for member in &members {
        let distinct: FxHashSet<_> = member.findings.iter().map(identity).collect();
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
            let title = in_some(&finding.title, counts[&identity(&finding)], size);
            Finding { title, ..finding }
                .fact(format!("The figures are those of the worst: run {run}, in {}.", code(&file)))
        }));
    }
    worst_first(&mut all);
    let mut seen = FxHashSet::default();
    all.retain(|finding| seen.insert((finding.rule, finding.method.clone())));
    let order = |row: &SourceRow| (row.severity <= Some(Severity::Info), row.severity.is_none(), row.shared_by);
    rows.sort_by(|a, b| order(a).cmp(&order(b)).then(b.weight.total_cmp(&a.weight)));
    (all, rows)
}
