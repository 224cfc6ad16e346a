use std::io::{self, Write};

use jheft_analysis::summary::Summary;

use crate::inputs::InputArgs;
use crate::output::ReportArgs;
use crate::text::{Clock, printable};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    args.input.with(|recordings| args.report.write(&recordings.summary(), |summary, out| render(summary, out)))
}

/// Laid out as the JDK's, for scripts that read that.
fn render(summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
    let start = Clock::new(0).format(summary.start_nanos, "%F %T");
    let seconds = summary.duration_nanos.saturating_add(500_000_000) / 1_000_000_000;
    writeln!(
        out,
        "\n Version: {}\n Chunks: {}\n Start: {start} (UTC)\n Duration: {seconds} s\n",
        summary.version, summary.chunks
    )?;
    let width = summary.events.iter().map(|event| event.name.chars().count()).max().unwrap_or(0).min(200);
    writeln!(out, " {:width$} {:>9}  {:>12} \n{}", "Event Type", "Count", "Size (bytes)", "=".repeat(width + 26))?;
    summary.events.iter().try_for_each(|event| {
        writeln!(out, " {:width$} {:>9}  {:>12}", printable(&event.name), event.count, event.bytes)
    })
}
