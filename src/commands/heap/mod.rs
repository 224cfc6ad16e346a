mod chain;
mod text;

use std::path::PathBuf;

use jheft_analysis::heap::{Difference, Heap, HeapDump};
use jheft_analysis::query::Condition;
use serde_json::json;

use crate::inputs::InputArgs;
use crate::output::{self, ReportArgs};

const ROWS: usize = 20;
/// For each node of the tree.
const BRANCHES: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    /// An HPROF heap dump, plain or compressed
    dump: PathBuf,
    #[command(flatten)]
    question: Question,
    /// With --instances: only those where FIELD=VALUE, or !=, <, <=, >, >=
    #[arg(long = "where", value_name = "CONDITION", requires = "instances")]
    conditions: Vec<Condition>,
    /// With --instances or --waste: show fields and the text of strings, which may hold secrets
    #[arg(long)]
    values: bool,
    /// How many rows to list; 0 for all [default: 20; 10 classes under the retainers; 5 for each node of --tree]
    #[arg(short = 'n', long)]
    limit: Option<usize>,
    #[command(flatten)]
    report: ReportArgs,
}

#[derive(clap::Args)]
#[group(multiple = false)]
struct Question {
    /// Only the table of classes, which is much quicker
    #[arg(long)]
    histogram: bool,
    /// The dominator tree to this depth [default: 3]
    #[arg(long, value_name = "DEPTH", num_args = 0..=1, default_missing_value = "3")]
    tree: Option<usize>,
    /// The instances of a class, largest first
    #[arg(long, value_name = "CLASS")]
    instances: Option<String>,
    /// One object: its fields, and what refers to it
    #[arg(long, value_name = "ADDRESS")]
    object: Option<String>,
    /// The strong paths from GC roots to an object, or to a class's instances
    #[arg(long, value_name = "ADDRESS|CLASS")]
    paths: Option<String>,
    /// Threads, with their stacks and what they retain
    #[arg(long)]
    threads: bool,
    /// Class loaders, and classes that several have loaded
    #[arg(long)]
    loaders: bool,
    /// Duplicate strings and arrays, empty and sparse collections, boxed values
    #[arg(long)]
    waste: bool,
    /// What has changed since an earlier dump
    #[arg(long, value_name = "EARLIER")]
    diff: Option<PathBuf>,
}

fn open(path: PathBuf) -> anyhow::Result<HeapDump> {
    Ok(HeapDump::new(InputArgs { files: vec![path] }.open()?)?)
}

fn analyse<T>(dump: &HeapDump, work: impl FnOnce(&Heap) -> anyhow::Result<T>) -> anyhow::Result<T> {
    dump.analyse(|heap| work(heap).inspect(|_| output::warn(&heap.notes())))
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let Args { dump, question, conditions, values, limit, report } = args;
    let limited = |default| limit.map_or(default, |limit| if limit == 0 { usize::MAX } else { limit });
    let (dump, rows) = (open(dump)?, limited(ROWS));
    if question.histogram {
        let histogram = dump.histogram()?;
        output::warn(&histogram.notes);
        return report.write(&histogram, |it, out| text::report(it, rows, out));
    }
    let earlier = question.diff.clone().map(|path| analyse(&open(path)?, |heap| Ok(heap.report()))).transpose()?;
    analyse(&dump, |heap| match (&question, earlier) {
        (_, Some(earlier)) => {
            report.write(&Difference::between(&earlier, &heap.report()), |it, out| text::difference(it, rows, out))
        }
        (Question { tree: Some(depth), .. }, _) => {
            let branches = heap.branches(*depth, limited(BRANCHES));
            report.write(&json!({ "tree": branches }), |_, out| text::tree(&branches, out))
        }
        (Question { instances: Some(class), .. }, _) => {
            report.write(&heap.instances(class, &conditions, values, rows)?, |it, out| text::instances(it, out))
        }
        (Question { object: Some(address), .. }, _) => {
            report.write(&heap.object(address, rows)?, |it, out| text::object(it, out))
        }
        (Question { paths: Some(target), .. }, _) => {
            let paths = heap.paths(target)?;
            report.write(&json!({ "paths": paths }), |_, out| text::paths(&paths, rows, out))
        }
        (Question { threads: true, .. }, _) => {
            let threads = heap.threads();
            report.write(&json!({ "threads": threads }), |_, out| text::threads(&threads, rows, out))
        }
        (Question { loaders: true, .. }, _) => report.write(&heap.loaders(), |it, out| text::loaders(it, rows, out)),
        (Question { waste: true, .. }, _) => report.write(&heap.waste(values, rows), |it, out| text::waste(it, out)),
        _ => report.write(&heap.report(), |it, out| text::report(it, limited(ROWS / 2), out)),
    })
}
