use crate::args::InputArgs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    anyhow::bail!("disassemble cannot read {} files yet", args.input.files.len())
}
