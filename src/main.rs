//! The command line: arguments and rendering. All analysis is in the crates.

mod args;
mod async_library;
mod commands;
mod compare_args;
mod document;
mod evidence;
mod formats;
mod inputs;
mod output;
mod print;
mod progress;
mod server;
mod table;
mod text;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::{CommandFactory, Parser, Subcommand};

use commands::{
    assemble, compare, disassemble, dump, export, flame, gc, heap, metadata, open, ps, record, report, scrub, summary,
    threads, top, view,
};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Where a JVM program's time and memory really go.
///
/// With files and no command, reports what is wrong in them.
#[derive(Parser)]
#[command(
    version,
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    arg_required_else_help = true
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    report: report::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Name the causes in any mix of recordings, thread dumps and heap dumps
    Report(report::Args),
    /// Explore the files in a browser
    Open(open::Args),
    /// Tell whether a change helped, from several runs before and after it
    Compare(compare::Args),
    /// Draw a profile as a flame graph, or export it for another tool
    Flame(flame::Args),
    /// List a profile's heaviest methods, threads, classes, locks or files
    Top(top::Args),
    /// Explain each garbage collection, and what they add up to
    Gc(gc::Args),
    /// Find contended locks, deadlocks, starved pools and stuck threads in thread dumps
    Threads(threads::Args),
    /// Find what retains most of a heap dump, and why it is live
    Heap(heap::Args),
    /// Count the events of each type
    Summary(summary::Args),
    /// Print events as text, JSON, JSON Lines, XML or CSV
    Print(commands::print::Args),
    /// Describe the event types and their fields
    Metadata(metadata::Args),
    /// Show one of the JDK's named views, or any event type as a table
    View(view::Args),
    /// Copy a recording or a heap dump without its secrets
    Scrub(scrub::Args),
    /// Join a repository's chunk files into one recording
    Assemble(assemble::Args),
    /// Split a recording into files of whole chunks
    Disassemble(disassemble::Args),
    /// Write the events as Parquet tables
    Export(export::Args),
    /// List the running JVMs
    Ps(ps::Args),
    /// Record a running JVM, or launch a command with recording on
    Record(record::Args),
    /// Take thread dumps or a heap dump of a running JVM
    #[command(subcommand)]
    Dump(dump::Args),
    /// Print the completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Manual {
        /// Write a page for each command into this folder
        #[arg(long, value_name = "DIR")]
        dir: Option<PathBuf>,
    },
}

fn run(cli: Cli) -> anyhow::Result<()> {
    match cli.command {
        Some(Command::Compare(args)) => compare::run(args),
        Some(Command::Flame(args)) => flame::run(args),
        Some(Command::Top(args)) => top::run(args),
        Some(Command::Summary(args)) => summary::run(args),
        Some(Command::Gc(args)) => gc::run(args),
        Some(Command::Print(args)) => commands::print::run(args),
        Some(Command::Metadata(args)) => metadata::run(args),
        Some(Command::View(args)) => view::run(args),
        Some(Command::Ps(args)) => ps::run(args),
        Some(Command::Record(args)) => record::run(args),
        Some(Command::Dump(args)) => dump::run(args),
        Some(Command::Threads(args)) => threads::run(args),
        Some(Command::Heap(args)) => heap::run(args),
        Some(Command::Open(args)) => open::run(args),
        Some(Command::Scrub(args)) => scrub::run(args),
        Some(Command::Assemble(args)) => assemble::run(args),
        Some(Command::Disassemble(args)) => disassemble::run(args),
        Some(Command::Export(args)) => export::run(args),
        Some(Command::Report(args)) => report::run(args),
        Some(Command::Completions { shell }) => {
            // Into memory first, since the generator panics on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "jheft", &mut script);
            output::write(None, |out| out.write_all(&script))
        }
        Some(Command::Manual { dir: None }) => {
            output::write(None, |out| clap_mangen::Man::new(Cli::command()).render(out))
        }
        Some(Command::Manual { dir: Some(dir) }) => std::fs::create_dir_all(&dir)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &dir))
            .with_context(|| format!("cannot write {}", dir.display())),
        None => {
            reject_misspelt_command(&cli.report)?;
            report::run(cli.report)
        }
    }
}

/// A first word that is no command is taken for a file, whose absence would be a confusing message.
fn reject_misspelt_command(args: &report::Args) -> Result<(), jheft_analysis::Error> {
    match args.files.first().filter(|first| !first.exists()).and_then(|first| first.to_str()) {
        Some(word) if word.chars().all(char::is_alphabetic) => Err(jheft_analysis::Error::unknown(
            "command or file",
            word,
            Cli::command().get_subcommands().map(clap::Command::get_name),
        )),
        _ => Ok(()),
    }
}

fn main() -> ExitCode {
    let result = run(Cli::parse());
    // What was cut from a file while it was read came as zeros, which explains any other error.
    match jheft_input::check_none_shrank().map_err(anyhow::Error::from).and(result) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.is::<output::FailedGate>() => {
            output::tell("failed", &error.to_string());
            ExitCode::FAILURE
        }
        // The reader, such as `head`, has all that it wants.
        Err(error)
            if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            output::tell("error", &format!("{error:#}"));
            ExitCode::from(2)
        }
    }
}
