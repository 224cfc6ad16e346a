//! Recording two commands in turns, so that a machine that drifts affects both alike.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use jheft_attach::{Engine, Launch, Settings};

use crate::evidence::Destination;
use crate::output;

const SHELL: [&str; 2] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };

#[derive(clap::Args)]
#[command(next_help_heading = "Running it")]
pub struct RunsArgs {
    /// A shell command that runs the program as it was
    #[arg(long, value_name = "COMMAND", requires = "after_cmd")]
    before_cmd: Option<OsString>,
    /// One that runs it as it is now
    #[arg(long, value_name = "COMMAND", requires = "before_cmd")]
    after_cmd: Option<OsString>,
    /// How often to run each [default: 5]
    #[arg(long, value_name = "N", requires = "before_cmd", value_parser = clap::value_parser!(u32).range(1..))]
    runs: Option<u32>,
    /// Keep the recordings in this folder [default: only with --log, in jheft-runs-TIME]
    #[arg(long, value_name = "DIR", requires = "before_cmd")]
    keep: Option<PathBuf>,
}

pub struct Recorded {
    pub files: [Vec<PathBuf>; 2],
    _scratch: tempfile::TempDir,
}

impl RunsArgs {
    /// `None` if no commands were given. With an operation to tell them by, a command may start several JVMs.
    pub fn record(self, is_evidence: bool, has_operation: bool) -> anyhow::Result<Option<Recorded>> {
        let Some(commands) = self.before_cmd.zip(self.after_cmd) else { return Ok(None) };
        let (scratch, runs, engine) =
            (tempfile::tempdir()?, self.runs.unwrap_or(5), Engine::Flight(Settings::default()));
        let dated = || format!("jheft-runs-{}", jiff::Zoned::now().strftime("%Y%m%d-%H%M%S")).into();
        let folder = self.keep.or(is_evidence.then(dated)).unwrap_or(scratch.path().to_owned());
        std::fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        let turns = (1..=runs).flat_map(|run| [(run, 0, "before", &commands.0), (run, 1, "after", &commands.1)]);
        let destination = |run, name| {
            let destination = Destination::new(folder.join(format!("{name}-{run}.jfr")))?;
            destination.check().map(|()| destination)
        };
        let destinations =
            turns.clone().map(|(run, _, name, _)| destination(run, name)).collect::<anyhow::Result<Vec<_>>>()?;
        let mut files = [Vec::new(), Vec::new()];
        for ((run, side, name, command), destination) in turns.zip(destinations) {
            output::tell("running", &format!("{name}, {run} of {runs}"));
            let command = [SHELL[0].into(), SHELL[1].into(), command.clone()];
            let launch =
                Launch { command: &command, engine: &engine, delay: None, duration: None, output_to_stderr: true };
            let launched = launch.run(|note| output::tell("note", note))?;
            let count = launched.recordings.len();
            ensure!(launched.exit_code == 0, "--{name}-cmd ended with status {} in run {run}", launched.exit_code);
            ensure!(count > 0, "--{name}-cmd started no JVM that wrote a recording");
            ensure!(
                count == 1 || has_operation,
                "--{name}-cmd started {count} JVMs; give --operation to tell which one to measure"
            );
            for saved in destination.save_launched(launched.recordings, &engine) {
                files[side].push(saved?);
            }
        }
        Ok(Some(Recorded { files, _scratch: scratch }))
    }
}
