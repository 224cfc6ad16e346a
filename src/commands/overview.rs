use std::io::{self, Write};

use jheft_analysis::InputKind;
use jheft_analysis::overview::{Overview, ProfileTop, RunDescription};

use super::top::heading;
use crate::args::{FilterArgs, InputArgs, with_recordings};
use crate::output::ReportArgs;
use crate::table::Align::{Left, Right};
use crate::table::TextTable;
use crate::text::{self, Clock, printable, share};

const RUNS_LISTED: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    filter: FilterArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let Args { input, report, filter } = args;
    let (inputs, filter) = (input.open()?, filter.filter());
    anyhow::ensure!(
        inputs.kind() == InputKind::Recordings || filter.is_empty(),
        "filters apply to recordings, not to dumps"
    );
    match inputs.kind() {
        InputKind::Text => super::threads::report(inputs, false, &report).map_err(super::threads::or_anything_else),
        InputKind::HeapDump => super::heap::report(inputs, &report),
        InputKind::Recordings => with_recordings(inputs, |recordings| {
            report.write(&recordings.overview(&filter)?, |overview, out| render(overview, out))
        }),
    }
}

pub fn run_line(run: &RunDescription) -> String {
    let jvm = [run.main.clone(), run.pid.map(|pid| format!("pid {pid}")), run.jvm.clone()]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>();
    printable(&format!("{}: {}", run.file, if jvm.is_empty() { "JVM not recorded".into() } else { jvm.join(", ") }))
        .into_owned()
}

pub fn render(overview: &Overview, out: &mut dyn Write) -> io::Result<()> {
    for run in overview.runs.iter().take(RUNS_LISTED) {
        let (clock, length) =
            (Clock::new(run.utc_offset_seconds), text::nanos(run.end_nanos.saturating_sub(run.start_nanos)));
        let number = if overview.runs.len() > 1 { format!("Run {}, ", run.run) } else { String::new() };
        writeln!(
            out,
            "{number}{}\n{length} from {} UTC{}",
            run_line(run),
            clock.format(run.start_nanos, "%F %T"),
            clock.0
        )?;
    }
    if overview.runs.len() > RUNS_LISTED {
        writeln!(out, "and {} more runs", overview.runs.len() - RUNS_LISTED)?;
    }
    for gc in overview.gc.iter().take(RUNS_LISTED) {
        let (paused, longest) = (text::nanos(gc.pauses.total_nanos), text::nanos(gc.pauses.max_nanos));
        let (run, count) = (
            if overview.runs.len() > 1 { format!(" in run {}", gc.run) } else { String::new() },
            text::counted(gc.collections, "collection"),
        );
        writeln!(
            out,
            "GC{run}: {count} paused it for {paused}, {:.1}% of the time, longest {longest} (jheft gc)",
            gc.paused_share * 100.0
        )?;
    }
    for ProfileTop { profile, top } in &overview.profiles {
        writeln!(out, "\n{} (-p {})", heading(top), profile.name())?;
        let mut table = TextTable::new([("", Right), ("", Right), ("", Left)]);
        top.rows.iter().for_each(|row| {
            table.row([format!("{:>6}", share(row.own, top.total)), top.unit.format(row.own), row.name.clone()])
        });
        table.write(out, 2)?;
        top.notes.iter().try_for_each(|note| writeln!(out, "  {}", printable(note)))?;
    }
    if overview.profiles.is_empty() {
        return writeln!(
            out,
            "\nNo profile has events here. `jheft summary` lists what there is, and `jheft top -p PROFILE` how to record one."
        );
    }
    writeln!(out, "\nFor more: `jheft top FILE -p PROFILE` or `jheft flame FILE -p PROFILE`.")
}
