use std::io;
use std::path::PathBuf;

use jheft_analysis::query::Filter;
use jheft_analysis::{EventTypes, Recordings};

use crate::args::{FilterArgs, InputArgs};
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

#[derive(clap::Args)]
pub struct TypeArgs {
    /// Only these event types, with commas between; the package may be left out, and * stands for any text
    #[arg(long, value_delimiter = ',', value_name = "TYPES")]
    events: Vec<String>,
    /// Only event types in these categories, such as GC or "Java Application"
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    categories: Vec<String>,
}

impl TypeArgs {
    pub fn is_given(&self) -> bool {
        !(self.events.is_empty() && self.categories.is_empty())
    }

    /// As for the JDK, a list may name types that only some recordings have; those get a warning.
    pub fn resolve(&self, recordings: &Recordings) -> anyhow::Result<EventTypes> {
        let types = recordings.event_types(&self.events, &self.categories)?;
        let unknown = self.events.chunks(1).filter_map(|name| recordings.event_types(name, &[]).err());
        unknown.for_each(|error| output::tell("warning", &error.to_string()));
        Ok(types)
    }
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let Args { input, types, json, jsonl, xml, csv, format, exact, stack_depth, output: path, filter } = args;
    let flag = [(json, "json"), (jsonl, "jsonl"), (xml, "xml"), (csv, "csv")]
        .into_iter()
        .find_map(|(is_set, name)| is_set.then_some(name));
    let format = flag.or(format.as_deref()).or_else(|| path.as_ref()?.extension()?.to_str());
    input.with(|recordings| {
        let (types, filter) = (types.resolve(recordings)?, filter.filter());
        recordings.check_filter(&types, &filter)?;
        warn_of_mixed_ids(recordings, &filter);
        let syntax = match format {
            Some("json") => Syntax::Json,
            Some("jsonl" | "ndjson") => Syntax::JsonLines,
            Some("xml") => Syntax::Xml,
            Some("csv") => Syntax::Csv(csv::columns(recordings, &types)),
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
