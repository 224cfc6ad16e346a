use std::io::{self, Write};

use jheft_analysis::gc::{Collection, Detail, GcReport, Phase, Totals};
use jheft_analysis::query::Cell;
use jheft_profile::format_bytes;
use serde_json::json;

use crate::args::FilterArgs;
use crate::inputs::InputArgs;
use crate::output::ReportArgs;
use crate::table::Align::{Left, Right};
use crate::table::TextTable;
use crate::text::{self, Clock, counted, nanos, printable};

const EVENTS_LISTED_PER_TYPE: usize = 8;
const NONE_RECORDED: &str =
    "No collection was recorded. If there were any, jdk.GarbageCollection#enabled=true records them.";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    /// Show this collection's phases, and everything else with its id
    #[arg(long, value_name = "N")]
    id: Option<i64>,
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    filter: FilterArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let Args { input, id, report, filter } = args;
    input.with(|recordings| {
        let (filter, clock) = (filter.filter(), Clock::of(recordings));
        let runs = if recordings.run_count() > 1 { recordings.describe_runs() } else { Vec::new() };
        let heading = |run: usize| {
            runs.get(run - 1).map(|it| format!("Run {run}, {}\n\n", printable(&it.to_string()))).unwrap_or_default()
        };
        let Some(id) = id else {
            return report.write(&recordings.gc(&filter)?, |gc, out| match gc.collections.is_empty() {
                true if filter.is_empty() => writeln!(out, "{NONE_RECORDED}"),
                true => writeln!(out, "No collection passes the filters."),
                false => render(gc, heading, clock, out),
            });
        };
        let details = recordings.gc_detail(id, &filter)?;
        let total = details.iter().fold(0, |sum: i64, detail| sum.saturating_add(detail.collection.pause_nanos));
        report.write(&json!({ "collections": details, "totalPauseNanos": total }), |_, out| {
            details
                .iter()
                .try_for_each(|it| write!(out, "{}", heading(it.collection.run)).and_then(|()| detail(it, clock, out)))
        })
    })
}

fn bytes(bytes: Option<i64>) -> String {
    bytes.map_or("-".into(), |bytes| format_bytes(bytes as f64))
}

/// The cause that the JVM gives G1's concurrent cycle is that of the pause which started it.
fn cause(collection: &Collection) -> &str {
    match (collection.name.as_deref(), collection.cause.as_deref()) {
        (Some("G1Old"), Some("G1 Evacuation Pause")) => "Heap occupancy",
        (_, Some(cause)) => cause,
        (Some(_), None) => "-",
        (None, None) => "(not recorded whole)",
    }
}

fn render(gc: &GcReport, heading: impl Fn(usize) -> String, clock: Clock, out: &mut dyn Write) -> io::Result<()> {
    for (collections, totals) in gc.collections.chunk_by(|a, b| a.run == b.run).zip(&gc.runs) {
        let figures = ["Young", "Old", "Pauses", "Paused", "Concurrent", "Before", "After"].map(|name| (name, Right));
        let mut table = TextTable::new(
            [("Id", Right), ("Start", Left), ("Name", Left), ("Cause", Left)].into_iter().chain(figures),
        );
        for it in collections {
            let beside =
                it.duration_nanos.filter(|_| it.concurrent).map(|cycle| nanos(cycle.saturating_sub(it.pause_nanos)));
            let names = [
                it.gc_id.to_string(),
                clock.time_of_day(it.start_nanos),
                it.name.clone().unwrap_or("?".into()),
                cause(it).into(),
            ];
            let counts = [&it.young, &it.old, &it.pauses].map(|parts| parts.len().to_string());
            let amounts = [
                nanos(it.pause_nanos),
                beside.unwrap_or("-".into()),
                bytes(it.heap_before_bytes),
                bytes(it.heap_after_bytes),
            ];
            table.row(names.into_iter().chain(counts).chain(amounts));
        }
        write!(out, "{}", heading(totals.run))?;
        table.write(out, 0)?;
        writeln!(out)?;
        summarise(totals).write(out, 0)?;
        writeln!(out)?;
    }
    Ok(())
}

fn summarise(totals: &Totals) -> TextTable {
    let Totals { pauses, allocation_stalls: stalls, .. } = totals;
    let mut table = TextTable::new([("", Left), ("", Left)]);
    let mut line = |label: &str, text: String| table.row([label, &text]);
    line("Collections", format!("{} in {}", totals.collections, nanos(totals.recorded_nanos)));
    let (paused, count) = (nanos(pauses.total_nanos), counted(pauses.count, "pause"));
    line("Paused", format!("{paused} in {count}, {:.2}% of the time", totals.paused_share * 100.0));
    let [p50, p95, p99, max] = [pauses.p50_nanos, pauses.p95_nanos, pauses.p99_nanos, pauses.max_nanos].map(nanos);
    line("Pauses", format!("p50 {p50}, p95 {p95}, p99 {p99}, longest {max}"));
    if let Some(rate) = totals.allocated_bytes_per_second {
        let hedge = if totals.allocation_is_lower_bound { "at least" } else { "about" };
        line("Allocation", format!("{hedge} {}/s", format_bytes(rate)));
    }
    if let Some(rate) = totals.promoted_bytes_per_second {
        line("Promotion", format!("about {}/s", format_bytes(rate)));
    }
    if let Some(live) = &totals.live_set {
        let [first, last, trend] =
            [live.first_bytes as f64, live.last_bytes as f64, live.bytes_per_second.abs()].map(format_bytes);
        let sign = if live.bytes_per_second < 0.0 { '-' } else { '+' };
        let bound = if live.after_whole_heap_collections {
            ""
        } else {
            " (an upper bound: too few collections covered the whole heap)"
        };
        line("Live set", format!("{first} to {last}, trend {sign}{trend}/s{bound}"));
    }
    if stalls.count > 0 {
        let [total, longest] = [stalls.total_nanos, stalls.max_nanos].map(nanos);
        line("Allocation stalls", format!("{}, {total} in all, longest {longest}", stalls.count));
    }
    table
}

fn detail(detail: &Detail, clock: Clock, out: &mut dyn Write) -> io::Result<()> {
    let it = &detail.collection;
    let name = printable(&format!("{}, {}", it.name.as_deref().unwrap_or("?"), cause(it))).into_owned();
    let length = it.duration_nanos.map(|length| format!(" for {}", nanos(length))).unwrap_or_default();
    writeln!(out, "Collection {}: {name}, at {}{length}", it.gc_id, clock.time_of_day(it.start_nanos))?;
    let (before, after) = (bytes(it.heap_before_bytes), bytes(it.heap_after_bytes));
    writeln!(
        out,
        "Paused {} in {}. Heap {before} before, {after} after.\n",
        nanos(it.pause_nanos),
        counted(it.pauses.len(), "pause")
    )?;
    let mut phases = TextTable::new([("After", Right), ("Duration", Right), ("Kind", Left), ("Phase", Left)]);
    add_phases(&mut phases, &detail.phases, it.start_nanos, 0);
    phases.write(out, 0)?;
    if !detail.workers.is_empty() {
        let mut workers =
            TextTable::new([("Tasks", Right), ("Total", Right), ("Longest", Right), ("Parallel work", Left)]);
        detail.workers.iter().for_each(|work| {
            workers.row([work.tasks.to_string(), nanos(work.total_nanos), nanos(work.max_nanos), work.name.clone()])
        });
        writeln!(out)?;
        workers.write(out, 0)?;
    }
    for events in detail.events.chunk_by(|a, b| a.name == b.name) {
        writeln!(out, "\n{}", printable(&events[0].name))?;
        for event in events.iter().take(EVENTS_LISTED_PER_TYPE) {
            let shown = event
                .values
                .iter()
                .filter(|(name, cell, _)| name != "gcId" && !matches!(cell, Cell::Time(_) | Cell::Null));
            let values = shown.map(|(name, cell, unit)| {
                format!("{name} = {}", text::cell(cell, *unit, clock).lines().next().unwrap_or_default())
            });
            writeln!(out, "  {}", printable(&values.collect::<Vec<_>>().join(", ")))?;
        }
        if events.len() > EVENTS_LISTED_PER_TYPE {
            writeln!(
                out,
                "  and {} more; `jheft print --where gcId={}` gives all",
                events.len() - EVENTS_LISTED_PER_TYPE,
                it.gc_id
            )?;
        }
    }
    writeln!(out)
}

fn add_phases(table: &mut TextTable, phases: &[Phase], start: i64, level: usize) {
    for phase in phases {
        let name = format!("{}{}", "  ".repeat(level), phase.name);
        table.row([
            nanos(phase.start_nanos.saturating_sub(start)),
            nanos(phase.duration_nanos),
            phase.kind.into(),
            name,
        ]);
        add_phases(table, &phase.phases, start, level + 1);
    }
}
