use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{bail, ensure};
use jheft_analysis::findings::{self, Request, Sources};
use jheft_attach::{AsyncOptions, Engine, Jvm, Launch, Override, Product, Settings, interrupt};

use crate::args::parse_duration;
use crate::document::Document;
use crate::evidence::{self, DestinationArgs};
use crate::inputs::InputArgs;
use crate::{async_library, output, progress, text};

const DEFAULT_DURATION: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub struct Args {
    /// A pid, or part of a main class's or jar's name
    #[arg(required_unless_present = "command", conflicts_with = "command")]
    target: Option<String>,
    /// Run this instead, and record every JVM that it starts
    #[arg(last = true)]
    command: Vec<OsString>,
    /// How long to record [default: 30s; for a command, until it ends]
    #[arg(short, long, value_parser = parse_duration)]
    duration: Option<Duration>,
    /// How long to wait first
    #[arg(long, value_parser = parse_duration)]
    delay: Option<Duration>,
    /// Save this much of the past of a recording that is already running
    #[arg(long, value_parser = parse_duration, conflicts_with_all = ["command", "duration", "delay", "settings", "set", "engine"])]
    last: Option<Duration>,
    #[command(flatten)]
    destination: DestinationArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

#[derive(clap::Args)]
struct EngineArgs {
    /// The JDK's Flight Recorder, or async-profiler 4 [default: jfr]
    #[arg(long, value_parser = ["jfr", "async"])]
    engine: Option<String>,
    /// A .jfc file, or the JDK's `default` or `profile`, in place of jheft's settings
    #[arg(long, value_name = "FILE", help_heading = "Flight Recorder")]
    settings: Option<String>,
    /// Change one setting, such as jdk.ThreadPark#threshold=0ms
    #[arg(long, value_name = "EVENT#NAME=VALUE", help_heading = "Flight Recorder")]
    set: Vec<Override>,
    /// Any of cpu, wall, alloc, live, lock and native [default: cpu,alloc,lock]
    #[arg(long, value_delimiter = ',', help_heading = "async-profiler")]
    event: Vec<String>,
    /// The time between CPU or wall-clock samples [default: 10ms and 20ms]
    #[arg(long, value_parser = parse_duration, help_heading = "async-profiler")]
    interval: Option<Duration>,
    /// Take wall-clock samples only of the threads that the program registers
    #[arg(long, help_heading = "async-profiler")]
    filter: bool,
    /// The library, its Maven jar or its release's folder
    #[arg(long, env = "JHEFT_ASYNC_PROFILER", value_name = "PATH", help_heading = "async-profiler")]
    lib: Option<PathBuf>,
}

impl EngineArgs {
    fn engine(self, duration: Option<Duration>) -> anyhow::Result<Engine> {
        let Self { engine, settings, set, event: mut events, interval, filter, lib } = self;
        if engine.as_deref() != Some("async") {
            ensure!(
                events.is_empty() && interval.is_none() && !filter,
                "--event, --interval and --filter go with --engine async"
            );
            return Ok(Engine::Flight(Settings { base: settings, overrides: set, duration }));
        }
        ensure!(settings.is_none() && set.is_empty(), "--settings and --set go with --engine jfr");
        if events.is_empty() {
            events = if filter { &["wall"][..] } else { &["cpu", "alloc", "lock"] }
                .iter()
                .map(|&event| event.into())
                .collect();
        }
        ensure!(
            !filter || events.iter().any(|event| event == "wall"),
            "--filter chooses threads for wall-clock samples; add wall to --event"
        );
        Ok(Engine::Async(AsyncOptions { library: async_library::find(lib)?, events, interval, filter }))
    }
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let Args { target, command, duration, delay, last, destination, engine } = args;
    let engine = engine.engine(duration)?;
    let Some(target) = target else {
        std::process::exit(launch(
            &Launch { command: &command, engine: &engine, delay, duration, output_to_stderr: false },
            &destination,
        )?)
    };
    interrupt::catch()?;
    let jvm = Jvm::find(&target)?;
    let destination = destination.for_jvm(&jvm, ".jfr")?;
    let product = match last {
        Some(length) => jvm.recent_past(length)?,
        None => record(&jvm, &engine, delay.unwrap_or_default(), duration.unwrap_or(DEFAULT_DURATION))?,
    };
    report(destination.save_recording(product, &engine)?, &mut io::stdout())
}

fn record(jvm: &Jvm, engine: &Engine, delay: Duration, duration: Duration) -> anyhow::Result<Product> {
    let wait = |stage, length: Duration| {
        progress::show();
        jheft_input::progress::begin(stage, length.as_millis() as u64);
        let is_whole = interrupt::wait(length, |passed| {
            jheft_input::progress::reach(passed.as_millis() as u64);
            jvm.is_alive()
        });
        progress::hide();
        is_whole
    };
    ensure!(!jvm.attachable || wait("waiting", delay), "stopped before the recording began");
    let session = jvm.start(engine, duration)?;
    if session.is_shared {
        output::tell(
            "note",
            "another recording is running, and would share our settings, so the thresholds stay at the JDK's `profile`",
        );
    }
    output::tell(
        "recording",
        &format!("{} (pid {}) for {}; Ctrl-C stops early", jvm.main, jvm.pid, text::nanos(duration.as_nanos() as i64)),
    );
    if !wait("recording", duration) && !jvm.is_alive() {
        output::tell("note", "the JVM has exited");
    }
    Ok(session.stop()?)
}

fn report(path: PathBuf, out: &mut dyn Write) -> anyhow::Result<()> {
    InputArgs { files: vec![path] }.with(|recordings| {
        let report =
            findings::report(&Sources { recordings: Some(recordings), ..Sources::default() }, &Request::default())?;
        progress::hide();
        Ok(super::report::render(&report, false, &mut Document::text(out))?)
    })
}

/// Gives the command's exit status. Its standard output stays its own.
fn launch(launch: &Launch, args: &DestinationArgs) -> anyhow::Result<i32> {
    let destination = args.named(&evidence::short_name(&launch.command[0].to_string_lossy()), ".jfr")?;
    let launched = launch.run(|note| output::tell("note", note))?;
    let mut is_saved = !launched.recordings.is_empty();
    if !is_saved {
        output::tell("error", "the command started no JVM that wrote a recording");
    }
    for saved in destination.save_launched(launched.recordings, launch.engine) {
        if let Err(error) = saved.and_then(|path| report(path, &mut io::stderr())) {
            output::tell("error", &format!("{error:#}"));
            is_saved = false;
        }
    }
    if launched.exit_code == 0 && !is_saved {
        bail!("the command succeeded, but its recording is missing or incomplete");
    }
    Ok(launched.exit_code)
}
