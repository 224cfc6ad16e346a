//! The investigation log: Markdown that people also edit, so it is only ever added to.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, ensure};
use jheft_analysis::compare::{Comparison, Verdict, amount};

use crate::document::markdown;
use crate::inputs::InputArgs;
use crate::output;
use crate::text::{counted, printable};

#[derive(clap::Args)]
#[command(next_help_heading = "The investigation log")]
pub struct LogArgs {
    /// Add an entry to this Markdown file
    #[arg(long, value_name = "FILE", requires_all = ["symptom", "change"])]
    log: Option<PathBuf>,
    /// What was wrong
    #[arg(long, value_name = "TEXT", requires = "log")]
    symptom: Option<String>,
    /// The one thing that you changed
    #[arg(long, value_name = "TEXT", requires = "log")]
    change: Option<String>,
}

pub struct Log {
    path: PathBuf,
    symptom: String,
    change: String,
}

impl LogArgs {
    /// Fails now, and not after minutes of runs, if the file is no log.
    pub fn check(self) -> anyhow::Result<Option<Log>> {
        let Self { log: Some(path), symptom: Some(symptom), change: Some(change) } = self else { return Ok(None) };
        let log = Log { path, symptom, change };
        output::protect(&log.path);
        log.existing().with_context(|| format!("cannot add to {}", log.path.display()))?;
        Ok(Some(log))
    }
}

fn files(side: &InputArgs) -> String {
    let name = |file: &PathBuf| format!("`{}`", file.display().to_string().replace('`', "'"));
    match side.files.as_slice() {
        [first, _, .., last] => format!("{} to {}", name(first), name(last)),
        files => files.iter().map(name).collect::<Vec<_>>().join(", "),
    }
}

impl Log {
    fn existing(&self) -> anyhow::Result<Vec<u8>> {
        let content = match fs::read(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            content => content?,
        };
        ensure!(!content.contains(&0), "it is binary or UTF-16; a log must be saved as UTF-8");
        ensure!(
            !output::is_evidence(&content) || output::ending(Some(&self.path)) == "md",
            "it is a dump, which jheft never changes"
        );
        Ok(content)
    }

    fn entry(&self, comparison: &Comparison, sides: &[InputArgs; 2]) -> [String; 4] {
        let primaries = || comparison.metrics.iter().filter(|it| it.primary);
        let largest = primaries().max_by(|a, b| {
            (a.verdict.is_move(), a.regression().abs())
                .partial_cmp(&(b.verdict.is_move(), b.regression().abs()))
                .unwrap_or(std::cmp::Ordering::Equal)
        });
        let named = |name: &str| comparison.metrics.iter().find(|it| it.name == name && it.subject.is_none());
        let measured = named("p95")
            .or(largest)
            .map(|it| format!(" ({} {})", it.name, amount(it.before, &it.unit)))
            .unwrap_or_default();
        let moved = comparison
            .moves
            .iter()
            .find(|it| it.noise == Some(false))
            .map(|it| format!("The cost moved in `{}`", it.name));
        let finding = comparison.finding.clone().or(moved).map(|it| format!(" {it}.")).unwrap_or_default();
        let shown = [named("p95"), largest.filter(|it| it.name != "p95" || it.subject.is_some())];
        let result = shown.iter().flatten().map(|it| it.describe()).collect::<Vec<_>>().join("; ");
        let load = named("throughput")
            .map(|it| format!(", at {} and {}", amount(it.before, &it.unit), amount(it.after, &it.unit)))
            .unwrap_or_default();
        let why = if comparison.verdict == Verdict::Inconclusive {
            format!(" {}", comparison.summary)
        } else {
            String::new()
        };
        let runs = format!("{} before and {} after", counted(comparison.runs.before, "run"), comparison.runs.after);
        // The user's own words may be Markdown, on one line and without a comment that would hide what follows.
        let own =
            |text: &str| printable(&text.split_whitespace().collect::<Vec<_>>().join(" ")).replace("<!--", "&lt;!--");
        [
            format!("- **Symptom:** {}", own(&self.symptom) + &markdown(&measured)),
            format!(
                "  - **Evidence:** {}",
                markdown(&format!("{} against {}.{finding}", files(&sides[0]), files(&sides[1])))
            ),
            format!("  - **Change:** {}", own(&self.change)),
            format!(
                "  - **Result:** {}: **{}**.{}",
                markdown(&format!("{result}{load}, in {runs}")),
                comparison.verdict.name(),
                markdown(&why)
            ),
        ]
    }

    /// In one write, which is taken back if the disk has room for only a part of it.
    pub fn append(&self, comparison: &Comparison, sides: &[InputArgs; 2]) -> anyhow::Result<()> {
        let append = || -> anyhow::Result<()> {
            let existing = self.existing()?;
            let is_input = |file: &PathBuf| output::identity(file) == output::identity(&self.path);
            ensure!(!sides.iter().flat_map(|side| &side.files).any(is_input), "it is one of the runs");
            let end = if existing.windows(2).any(|pair| pair == b"\r\n") { "\r\n" } else { "\n" };
            let ends = existing
                .iter()
                .rev()
                .take_while(|byte| matches!(byte, b'\r' | b'\n'))
                .filter(|&&byte| byte == b'\n')
                .count();
            let gap = end.repeat(if existing.is_empty() { 0 } else { 2usize.saturating_sub(ends) });
            let mut file = File::options().append(true).create(true).open(&self.path)?;
            let length = file.metadata()?.len();
            Ok(file
                .write_all((gap + &self.entry(comparison, sides).join(end) + end).as_bytes())
                .inspect_err(|_| drop(file.set_len(length)))?)
        };
        append().with_context(|| format!("cannot add to {}", self.path.display()))
    }
}
