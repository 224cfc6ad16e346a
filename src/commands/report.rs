use std::io;
use std::mem::ManuallyDrop;
use std::path::PathBuf;

use jheft_analysis::findings::{self, Caveat, Evidence, Files, Finding, Report, Request, Severity};
use jheft_analysis::overview::ProfileTop;

use super::top::heading;
use crate::args::{FilterArgs, one_of};
use crate::document::{Document, DocumentArgs};
use crate::inputs::{InputArgs, or_anything_else};
use crate::output::{self, FailedGate};
use crate::text::{counted, share};

const SEVERITIES: [Severity; 3] = [Severity::Info, Severity::Warning, Severity::Critical];

#[derive(clap::Args)]
pub struct Args {
    /// Recordings, thread dumps and heap dumps, plain or compressed; a folder for those in it; - for standard input
    #[arg(required_unless_present = "rules", value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The application's package, where the guess is wrong
    #[arg(long, value_name = "PACKAGE", value_delimiter = ',')]
    app: Vec<String>,
    /// Exit with 1 if a finding is this severe, or worse
    #[arg(long, value_name = "SEVERITY", value_parser = one_of(SEVERITIES, Severity::name))]
    fail_on: Option<Severity>,
    /// List the JVMs too, the odd one out first
    #[arg(long, value_parser = ["source"])]
    by: Option<String>,
    /// Describe the rules
    #[arg(long, exclusive = true)]
    rules: bool,
    #[command(flatten)]
    document: DocumentArgs,
    #[command(flatten)]
    filter: FilterArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let Args { files, app, fail_on, by, rules, document, filter } = args;
    if rules {
        return output::write(None, |out| out.write_all(findings::manual().as_bytes()));
    }
    let (input, request) = (InputArgs { files }, Request { filter: filter.filter(), app });
    // The process ends next, so freeing would only take time.
    let files = ManuallyDrop::new(Files::read(input.open()?).map_err(or_anything_else)?);
    let sources = files.sources();
    anyhow::ensure!(
        sources.recordings.is_some() || request.filter.is_empty(),
        "filters apply to recordings, not to dumps"
    );
    let report = findings::report(&sources, &request);
    output::warn(&files.warnings());
    let report = report?;
    document.write(&report, |page| render(&report, by.is_some(), page), |out| {
        let flames = sources.recordings.map_or_else(Vec::new, |recordings| recordings.flames(&request.filter));
        let data = serde_json::json!({ "title": input.title(), "report": report, "charts": report.charts, "flames": flames });
        jheft_profile::write_report(&data, out)
    })?;
    match fail_on.map(|least| (least, report.findings.iter().filter(|it| it.severity >= least).count())) {
        Some((least, count @ 1..)) => {
            Err(FailedGate(format!("{} of severity {} or worse", counted(count, "finding"), least.name())).into())
        }
        _ => Ok(()),
    }
}

pub fn render(report: &Report, by_source: bool, page: &mut Document) -> io::Result<()> {
    page.items(&report.about)?;
    let (faults, notes): (Vec<_>, Vec<_>) = report.findings.iter().partition(|it| it.severity > Severity::Info);
    if faults.is_empty() {
        page.heading("No fault was found.")?;
    }
    for (number, finding) in (1..).zip(&faults) {
        page.heading(&format!("{number}. {}: {}", finding.severity.name().to_uppercase(), finding.title))?;
        page.indented(|page| details(finding, page))?;
    }
    // Where nothing is wrong, what stands out most is the answer.
    let (first, others) = notes.split_at(notes.len().min(faults.is_empty().into()));
    for finding in first {
        page.heading(&format!("INFO: {}", finding.title))?;
        page.indented(|page| details(finding, page))?;
    }
    if !others.is_empty() {
        page.heading("For information")?;
        page.indented(|page| page.items(others.iter().map(|it| &it.title)))?;
    }
    if by_source && !report.sources.is_empty() {
        page.heading("By source")?;
        let rows = report.sources.iter().map(|it| {
            let severity = it.severity.map_or("", Severity::name).to_owned();
            vec![
                it.run.to_string(),
                it.file.clone(),
                it.shared_by.to_string(),
                severity,
                it.title.clone().unwrap_or_default(),
            ]
        });
        page.indented(|page| page.table(&["Run", "File", "JVMs with it", "Severity", "Its rarest finding"], rows))?;
    }
    if faults.is_empty() {
        report.overview.profiles.iter().try_for_each(|top| profile(top, page))?;
    }
    caveats(&report.caveats, page)
}

fn details(finding: &Finding, page: &mut Document) -> io::Result<()> {
    page.line(&finding.hypothesis)?;
    for evidence in &finding.evidence {
        match evidence {
            Evidence::Fact { text } => page.line(text)?,
            Evidence::Stack { label, frames } => page.line(&format!("{label}:")).and_then(|()| page.code(frames))?,
            Evidence::Table { label, columns, rows } => {
                page.line(&format!("{label}:"))?;
                page.indented(|page| page.table(columns, rows.iter().cloned()))?
            }
        }
    }
    if !finding.symptoms.is_empty() {
        page.line("It also explains:")?;
        page.indented(|page| page.items(finding.symptoms.iter().map(|it| &it.title)))?;
    }
    page.line("For more:").and_then(|()| page.code(std::slice::from_ref(&finding.command)))
}

fn profile(ProfileTop { profile, top }: &ProfileTop, page: &mut Document) -> io::Result<()> {
    page.heading(&format!("{} (-p {})", heading(top), profile.name()))?;
    let rows = top.rows.iter().map(|row| vec![share(row.own, top.total), top.unit.format(row.own), row.name.clone()]);
    page.indented(|page| {
        page.table(&["", "", ""], rows).and_then(|()| top.notes.iter().try_for_each(|note| page.line(note)))
    })
}

pub fn caveats(caveats: &[Caveat], page: &mut Document) -> io::Result<()> {
    if caveats.is_empty() {
        return Ok(());
    }
    page.heading("Caveats")?;
    page.indented(|page| page.items(caveats.iter().map(|it| format!("{}. {}", it.title, it.advice))))
}
