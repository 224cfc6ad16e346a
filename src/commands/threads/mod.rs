mod text;

use crate::inputs::{InputArgs, thread_dumps};
use crate::output::ReportArgs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    /// List everything, with whole stacks, and not only what fits a screen
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    args.report.write(&thread_dumps(args.input.open()?)?.report(), |report, out| text::render(report, args.all, out))
}
