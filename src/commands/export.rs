use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use jheft_profile::format_count;
use jheft_share::{Export, drafts};

use crate::inputs::InputArgs;
use crate::output;
use crate::text::counted;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    /// The folder for the Parquet files; or the file for an Arrow stream, in place of standard output
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Only these tables: samples, stacks, sources or an event type
    #[arg(long, value_name = "NAME", value_delimiter = ',', required_if_eq("format", "arrow"))]
    table: Vec<String>,
    #[arg(long, value_enum, default_value_t = Format::Parquet)]
    format: Format,
    /// Write the table's Arrow stream without its rows
    #[arg(long, requires = "table")]
    schema: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// A file for each table
    Parquet,
    /// One table as an Arrow IPC stream
    Arrow,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let Args { input, output: path, table: tables, format, schema } = args;
    let folder = if format == Format::Arrow || schema {
        ensure!(path.is_some() || !io::stdout().is_terminal(), "an Arrow stream is not for a terminal; give -o FILE");
        None
    } else {
        Some(path.as_deref().context("give the folder for the tables: -o DIR")?)
    };
    input.with(|recordings| {
        let export = if tables.is_empty() { Export::all(recordings) } else { Export::named(recordings, &tables)? };
        match folder {
            Some(folder) => write_folder(&export, folder),
            None => output::write(path.as_deref(), |out| Ok(export.to_arrow(out, !schema)?)),
        }
    })
}

fn write_folder(export: &Export, folder: &Path) -> anyhow::Result<()> {
    drafts::remove_on_signal()?;
    let written = export.to_parquet(folder).with_context(|| format!("cannot write {}", folder.display()))?;
    let (tables, rows) = (counted(written.tables, "table"), format_count(written.rows.into()));
    output::tell("wrote", &format!("{tables} with {rows} rows in {}", folder.display()));
    if let Some(example) = written.stale.iter().min() {
        let stale = counted(written.stale.len(), "table");
        output::tell("warning", &format!("the folder also holds {stale} of an earlier export: {}", example.display()));
    }
    Ok(())
}
