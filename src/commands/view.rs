use std::io::{self, Write};
use std::path::PathBuf;

use jheft_analysis::query::{Cell, Filter};
use jheft_analysis::views::{self, View, ViewTable};
use jheft_analysis::{Error, Recordings};
use serde_json::json;

use crate::args::FilterArgs;
use crate::inputs::InputArgs;
use crate::output::{self, ReportArgs};
use crate::table::{Align, Cut, TextTable};
use crate::text::{self, Clock, printable};

const SPECIAL_NAMES: [&str; 3] = ["types", "all-views", "all-events"];

#[derive(clap::Args)]
pub struct Args {
    /// A view, an event type, `types`, `all-views` or `all-events`. Without one, lists the views
    view: Option<PathBuf>,
    /// Recordings, plain or compressed; a folder for those in it; - for standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Also name the event types behind the view
    #[arg(long)]
    verbose: bool,
    #[command(flatten)]
    layout: Layout,
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    filter: FilterArgs,
}

#[derive(clap::Args)]
struct Layout {
    /// Fit the table into this many characters [default: the terminal's width, and no limit elsewhere]
    #[arg(long)]
    width: Option<usize>,
    /// Which end of a long cell to cut
    #[arg(long, default_value = "end")]
    truncate: Cut,
    /// The most lines in a cell, such as frames of a stack
    #[arg(long, default_value_t = 1, value_name = "LINES")]
    cell_height: usize,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let Args { view, mut files, verbose, mut layout, report, filter } = args;
    let Some(first) = view else { return list(None, &report) };
    let name = first.to_string_lossy().into_owned();
    let named = views::all().find(|view| view.name == name);
    if named.is_none() && (first.is_file() || name == "-" || first.is_dir() && files.is_empty()) {
        files.insert(0, first);
        return InputArgs { files }.with(|recordings| list(Some(recordings), &report));
    }
    anyhow::ensure!(!files.is_empty(), "{name}: give a view and a recording, or a recording alone to list its views");
    if report.output.is_none() {
        layout.width =
            layout.width.or_else(|| terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into()));
    }
    InputArgs { files }.with(|recordings| {
        let (filter, clock) = (filter.filter(), Clock::of(recordings));
        let counts = || {
            let mut counts = recordings.summary().events;
            counts.retain(|row| !matches!(row.name.as_str(), "jdk.Metadata" | "jdk.Checkpoint"));
            counts.sort_by(|a, b| a.name.cmp(&b.name));
            counts
        };
        let (views, events): (Vec<&View>, Vec<String>) = match (named, name.as_str()) {
            (Some(view), _) => (vec![view], Vec::new()),
            (_, "types") => {
                return report.write(&counts(), |counts, out| {
                    counts.iter().try_for_each(|row| writeln!(out, "{} ({})", printable(&row.name), row.count))
                });
            }
            (_, "all-views") => (views::all().collect(), Vec::new()),
            (_, "all-events") => {
                (Vec::new(), counts().into_iter().filter(|row| row.count > 0).map(|row| row.name).collect())
            }
            _ => (Vec::new(), vec![event_named(recordings, &name)?]),
        };
        let each_table = |visit: &mut dyn FnMut(ViewTable) -> io::Result<()>| -> io::Result<()> {
            views.iter().try_for_each(|view| visit(named_view(recordings, view, &filter, verbose)?))?;
            events.iter().try_for_each(|event| recordings.event_view(event, &filter, layout.cell_height, &mut *visit))
        };
        if !report.is_json() {
            return output::write(report.output.as_deref(), |out| {
                each_table(&mut |table| layout.render(&table, clock, out))
            });
        }
        let mut tables: Vec<ViewTable> = Vec::new();
        each_table(&mut |page| {
            match tables.last_mut().filter(|last| last.title == page.title && last.columns == page.columns) {
                Some(table) => table.rows.extend(page.rows),
                None => tables.push(page),
            }
            Ok(())
        })?;
        let is_many = SPECIAL_NAMES.contains(&name.as_str());
        output::write(report.output.as_deref(), |out| {
            if is_many { output::json(&tables, out) } else { output::json(&tables[0], out) }
        })
    })
}

fn named_view(recordings: &Recordings, view: &View, filter: &Filter, verbose: bool) -> Result<ViewTable, Error> {
    let mut table = recordings.view(view, filter)?;
    table.notes.extend(verbose.then(|| format!("From {}.", view.events().join(", "))));
    Ok(table)
}

fn event_named(recordings: &Recordings, name: &str) -> Result<String, Error> {
    recordings.event_name(name).map_err(|error| {
        let types = recordings.types();
        let events = types.iter().filter(|(_, ty)| ty.is_event()).map(|(_, ty)| ty.name.as_str());
        let known = views::all().map(|view| view.name).chain(SPECIAL_NAMES).chain(events);
        if matches!(error, Error::Unknown { .. }) { Error::unknown("view or event type", name, known) } else { error }
    })
}

#[derive(serde::Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    name: &'static str,
    title: &'static str,
    group: &'static str,
    has_data: Option<bool>,
}

fn list(recordings: Option<&Recordings>, report: &ReportArgs) -> anyhow::Result<()> {
    let entry = |group, view: &View| Entry {
        name: view.name,
        title: view.title,
        group,
        has_data: recordings.map(|it| it.has_view(view)),
    };
    let entries: Vec<_> =
        views::CATALOGUES.iter().flat_map(|&(group, views)| views.iter().map(move |view| entry(group, view))).collect();
    report.write(&json!({ "views": entries }), |_, out| {
        for group in entries.chunk_by(|a, b| a.group == b.group) {
            writeln!(out, "{} views:", group[0].group)?;
            for Entry { name, title, has_data, .. } in group {
                writeln!(out, " {} {name:32}{title}", if *has_data == Some(true) { '*' } else { ' ' })?;
            }
            writeln!(out)?;
        }
        let marks = if recordings.is_some() { "* marks the views that have data. " } else { "" };
        writeln!(out, "{marks}Any event type is a view too; `jheft view types FILE` lists them.")
    })
}

impl Layout {
    fn render(&self, table: &ViewTable, clock: Clock, out: &mut dyn Write) -> io::Result<()> {
        if table.rows.is_empty() {
            writeln!(out, "\nNo events found for '{}'.", printable(&table.title))?;
        } else {
            writeln!(out, "\n{}\n", printable(&table.title))?;
            if table.form { form(table, clock, out) } else { self.grid(table, clock, out) }?;
            writeln!(out)?;
        }
        table.notes.iter().try_for_each(|note| writeln!(out, "{}", printable(note)))
    }

    fn grid(&self, table: &ViewTable, clock: Clock, out: &mut dyn Write) -> io::Result<()> {
        let is_text = |column: usize| {
            table.rows.iter().any(|row| matches!(row[column], Cell::Text(_) | Cell::Entity(..) | Cell::List(_)))
        };
        let aligns = (0..).map(|column| if is_text(column) { Align::Left } else { Align::Right });
        let mut grid = TextTable::new(table.columns.iter().map(|column| column.label.as_str()).zip(aligns));
        for row in &table.rows {
            let cells: Vec<_> =
                row.iter().zip(&table.columns).map(|(cell, column)| text::cell(cell, column.unit, clock)).collect();
            let height = cells.iter().map(|cell| cell.lines().take(self.cell_height).count()).max().unwrap_or(0);
            (0..height.max(1))
                .for_each(|line| grid.row(cells.iter().map(|cell| cell.lines().nth(line).unwrap_or_default())));
        }
        grid.write_within(out, 0, self.width.unwrap_or(usize::MAX), self.truncate)
    }
}

fn form(table: &ViewTable, clock: Clock, out: &mut dyn Write) -> io::Result<()> {
    for (cell, column) in table.rows.iter().flat_map(|row| row.iter().zip(&table.columns)) {
        let value = if let Cell::Time(time) = cell {
            clock.format(*time, "%F %T%.3f")
        } else {
            text::cell(cell, column.unit, clock)
        };
        writeln!(out, "{}: {}", printable(&column.label), text::printable_lines(value.trim_end()))?;
    }
    Ok(())
}
