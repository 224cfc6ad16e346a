use std::io;
use std::path::PathBuf;

use jheft_analysis::Recordings;
use jheft_analysis::query::Filter;

use crate::args::{FilterArgs, TypeArgs};
use crate::inputs::InputArgs;
use crate::output;
use crate::print::{Printer, Syntax, csv};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    types: TypeArgs,
    /// As the JDK's JSON
    #[arg(long, group = "syntax")]
    json: bool,
    /// As JSON Lines: one event on each line
    #[arg(long, group = "syntax")]
    jsonl: bool,
    /// As the JDK's XML
    #[arg(long, group = "syntax")]
    xml: bool,
    /// As CSV, with a column for each field
    #[arg(long, group = "syntax")]
    csv: bool,
    /// The same as --json, --jsonl, --xml or --csv
    #[arg(long, group = "syntax", value_parser = ["text", "json", "jsonl", "xml", "csv"])]
    format: Option<String>,
    /// Numbers and times in full precision
    #[arg(long)]
    exact: bool,
    /// How many frames of each stack to give
    #[arg(long, default_value_t = 5, value_name = "N")]
    stack_depth: usize,
    /// Write to this file, in the format of its ending
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    filter: FilterArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let Args { input, types, json, jsonl, xml, csv, format, exact, stack_depth, output: path, filter } = args;
    let flag = [(json, "json"), (jsonl, "jsonl"), (xml, "xml"), (csv, "csv")]
        .into_iter()
        .find_map(|(is_set, name)| is_set.then_some(name));
    let ending = output::ending(path.as_deref());
    input.with(|recordings| {
        let (types, filter) = (types.resolve(recordings)?, filter.filter());
        recordings.check_filter(&types, &filter)?;
        warn_of_mixed_ids(recordings, &filter);
        let syntax = match flag.or(format.as_deref()).unwrap_or(&ending) {
            "json" => Syntax::Json,
            "jsonl" | "ndjson" => Syntax::JsonLines,
            "xml" => Syntax::Xml,
            "csv" => Syntax::Csv(csv::columns(recordings, &types)),
            _ => Syntax::Text { exact },
        };
        let mut printer = Printer::new(syntax, stack_depth);
        output::write(path.as_deref(), |out| {
            printer.begin(out)?;
            recordings
                .each_chunk_of_events(&types, &filter, |_, events| -> io::Result<()> { printer.events(events, out) })?;
            printer.end(out)
        })
    })
}

fn warn_of_mixed_ids(recordings: &Recordings, filter: &Filter) {
    if let Some(condition) = filter.conditions.iter().find(|condition| recordings.is_relational(&condition.field))
        && filter.run.is_none()
        && recordings.run_count() > 1
    {
        let (runs, field) = (recordings.run_count(), &condition.field);
        output::tell(
            "warning",
            &format!("the files hold {runs} JVMs, each with its own {field}; --run N keeps to one"),
        );
    }
}
