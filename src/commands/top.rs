use std::io::{self, Write};

use jheft_analysis::query::DuringSummary;
use jheft_analysis::top::{By, Top};
use jheft_analysis::{Events, ProfileRequest, Shape, Timeline};
use jheft_profile::{Unit, format_count};

use crate::args::{ProfileArgs, key_named};
use crate::inputs::InputArgs;
use crate::output::ReportArgs;
use crate::table::Align::{Left, Right};
use crate::table::TextTable;
use crate::text::{self, Clock, counted, printable, share};

const TIME_SLICES: usize = 60;
const CHART_HEIGHT: usize = 4;
const PAUSES_LISTED: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    /// method, line, class, package, site (the nearest application method), thread, target (the allocated or thrown
    /// class, lock, file or host), source (the JVM), or a field of the events [default: method; site for lock, io, exceptions, native]
    #[arg(long, value_name = "KEY")]
    by: Option<String>,
    /// List what calls this method
    #[arg(long, value_name = "METHOD", conflicts_with_all = ["by", "callees"])]
    callers: Option<String>,
    /// List what this method calls
    #[arg(long, value_name = "METHOD", conflicts_with = "by")]
    callees: Option<String>,
    /// Show the call tree
    #[arg(long, conflicts_with_all = ["by", "callers", "callees"])]
    tree: bool,
    /// How many rows to list; 0 for all
    #[arg(short = 'n', long, default_value_t = 20)]
    limit: usize,
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    profile: ProfileArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let Args { input, by, callers, callees, tree, limit, report, profile } = args;
    input.with(|recordings| {
        let other = callers.map(By::Callers).or(callees.map(By::Callees));
        let other = other.or(tree.then_some(By::Tree(if limit == 0 { usize::MAX } else { limit })));
        let (mut top, by) = profile.with_first(recordings, Shape::default(), |request| {
            let by = by.as_ref().map(|name| key_named(name, matches!(request.events, Events::Type(_))));
            let by = by.or(other.clone()).unwrap_or_else(|| By::default_for(&request.events));
            Ok((recordings.top(ProfileRequest { time_slices: TIME_SLICES, ..request }, &by)?, by))
        })?;
        if limit > 0 {
            top.rows.truncate(limit);
        }
        report.write(&top, |top, out| render(top, &by, Clock::of(recordings), out))
    })
}

pub fn heading(top: &Top) -> String {
    let samples = if top.unit == Unit::samples() {
        String::new()
    } else {
        format!(" from {}", counted(top.samples as usize, "sample"))
    };
    let total = match top.cpu_total_nanos.filter(|_| top.unit == Unit::Nanoseconds) {
        Some(used) => format!("the whole JVM used {}; shares", top.unit.format(used)),
        None => top.unit.format(top.total),
    };
    printable(&format!("{}: {total}{samples}", top.title)).into_owned()
}

fn render(top: &Top, by: &By, clock: Clock, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{}\n", heading(top))?;
    let (name, has_total) = match by {
        By::Callers(method) => (format!("Callers of {method}"), true),
        By::Callees(method) => (format!("Called by {method}"), true),
        By::Tree(_) => ("Call tree".into(), true),
        By::Field(field) => (field.split('|').take(1).collect(), false),
        other => (format!("{other:?}"), !matches!(other, By::Thread | By::Target | By::Source)),
    };
    let weight =
        |amount| if let Unit::Count(_) = top.unit { format_count(i128::from(amount)) } else { top.unit.format(amount) };
    let figures = if has_total { &["Self", "%", "Total", "%", "Samples"][..] } else { &["Total", "%", "Samples"] };
    let mut table = TextTable::new(figures.iter().map(|&name| (name, Right)).chain([(name.as_str(), Left)]));
    for row in &top.rows {
        let amounts = [row.own]
            .into_iter()
            .chain(has_total.then_some(row.total))
            .flat_map(|amount| [weight(amount), share(amount, top.total)]);
        let name = " ".repeat(row.depth.unwrap_or(0) as usize) + &row.name;
        table.row(amounts.chain([format_count(row.samples.into()), name]));
    }
    table.write(out, 0)?;
    if !top.by_samples.is_empty() {
        writeln!(out, "\nCounting samples, as Mission Control does, ranks them differently:\n")?;
        let mut table =
            TextTable::new([("Samples", Right), ("%", Right), ("True share", Right), (name.as_str(), Left)]);
        for row in &top.by_samples {
            table.row([
                format_count(row.samples.into()),
                share(row.samples, top.samples),
                share(row.own, top.total),
                row.name.clone(),
            ]);
        }
        table.write(out, 0)?;
    }
    chart(&top.timeline, &top.unit, clock, out)?;
    let during = top.during.iter().flat_map(|during| during_lines(during, clock));
    let notes: Vec<_> = top.notes.iter().cloned().chain(during).map(|note| printable(&note).into_owned()).collect();
    if notes.is_empty() { Ok(()) } else { writeln!(out, "\n{}", notes.join("\n")) }
}

fn chart(timeline: &Timeline, unit: &Unit, clock: Clock, out: &mut dyn Write) -> io::Result<()> {
    const BARS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let (peak, width) = (timeline.weights.iter().copied().max().unwrap_or(0).max(1), timeline.weights.len());
    writeln!(out, "\nOver time, up to {} in {}:", printable(&unit.format(peak)), text::nanos(timeline.slice_nanos))?;
    for level in (0..CHART_HEIGHT).rev() {
        let eighths = |weight: &u64| (*weight as f64 / peak as f64 * (CHART_HEIGHT * 8) as f64).ceil() as usize;
        let bars: String =
            timeline.weights.iter().map(|weight| BARS[eighths(weight).saturating_sub(level * 8).min(8)]).collect();
        writeln!(out, "│{}", bars.trim_end())?;
    }
    let end = i128::from(timeline.start_nanos) + i128::from(timeline.slice_nanos) * width as i128;
    let (first, last) = (clock.time_of_day(timeline.start_nanos), clock.time_of_day(end));
    writeln!(out, "└{}\n {first}{last:>room$}", "─".repeat(width), room = width.saturating_sub(first.len()))
}

pub fn during_lines(during: &DuringSummary, clock: Clock) -> Vec<String> {
    let DuringSummary { event, chosen, of, shortest_nanos, total_nanos, gc_pauses } = during;
    let (shortest, total) = (text::nanos(*shortest_nanos), text::nanos(*total_nanos));
    let mut lines =
        vec![format!("During {chosen} of {of} {event} events, of {shortest} or more each and {total} in all.")];
    let paused = gc_pauses.iter().fold(0, |sum: i64, pause| sum.saturating_add(pause.duration_nanos));
    lines.push(match gc_pauses.len() {
        0 => "No GC pause overlapped them.".into(),
        count => format!("{} of {} in all overlapped them:", counted(count, "GC pause"), text::nanos(paused)),
    });
    lines.extend(gc_pauses.iter().take(PAUSES_LISTED).map(|pause| {
        let (length, start, id) =
            (text::nanos(pause.duration_nanos), clock.time_of_day(pause.start_nanos), pause.gc_id.unwrap_or(-1));
        format!("  {length} at {start}, gcId {id} ({}), in {}", pause.name, counted(pause.events, "event"))
    }));
    lines.extend(
        (gc_pauses.len() > PAUSES_LISTED)
            .then(|| format!("  and {} shorter; top --json lists all", gc_pauses.len() - PAUSES_LISTED)),
    );
    lines
}
