//! Running a command with recording on in every JVM that it starts.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use crate::engine::{Engine, GRACE};
use crate::error::{Doing, Error};
use crate::flight::MAX_SIZE;
use crate::harvest::{REPOSITORY, collect, has_content, hold_chunks};
use crate::interrupt;
use crate::jvm::{Jvm, feature_version, installed_version, processes};
use crate::platform::{self, Forwarder};
use crate::schedule::Schedule;
use crate::workspace::{Product, Workspace};

/// Every JVM reads this, however it is started.
const OPTIONS: &str = "JAVA_TOOL_OPTIONS";
const STACK_DEPTH: u32 = 1024;
/// How long a JVM that outlives the command, as a daemon does, is recorded if no duration is given.
const AFTERMATH: Duration = Duration::from_secs(30);

pub struct Launch<'a> {
    pub command: &'a [OsString],
    pub engine: &'a Engine,
    pub delay: Option<Duration>,
    /// Until the command ends, if there is none.
    pub duration: Option<Duration>,
    /// Keeps this process's standard output for its own result.
    pub output_to_stderr: bool,
}

pub struct Launched {
    pub exit_code: i32,
    /// By pid.
    pub recordings: BTreeMap<u32, Product>,
}

impl Launch<'_> {
    /// The command gets this process's streams and signals. `tell` takes notes for the user.
    pub fn run(&self, tell: impl Fn(&str)) -> Result<Launched, Error> {
        let (workspace, program) = (Workspace::for_launch()?, &self.command[0]);
        let (mut options, profiler) = self.options(&workspace)?;
        options.extend(std::env::var_os(OPTIONS).iter().flat_map(|given| [OsStr::new(" "), given]));
        let running = || format!("cannot run {}", program.display());
        let output = if self.output_to_stderr { std::io::stderr().into() } else { std::process::Stdio::inherit() };
        let mut child = Command::new(program)
            .args(find_java(program.as_ref()).as_deref().and_then(option_for))
            .args(&self.command[1..])
            .env(OPTIONS, options)
            .stdout(output)
            .spawn()
            .doing(running)?;
        // Only now, so that the command inherits the signals that were ignored.
        let mut forwarder = Forwarder::new().doing(running)?;
        let length = self.duration.map(|duration| self.delay.unwrap_or_default() + duration);
        let mut schedule = length.map(|length| Schedule::new(Instant::now(), length));
        let stop = |pid| stop(pid, &workspace, profiler.as_deref());
        let status = loop {
            if let Some(status) = child.try_wait().doing(running)? {
                break status;
            }
            forwarder.forward_to(&child);
            if let Some(schedule) = &mut schedule {
                let failures = schedule.keep(Instant::now(), || jvms(&workspace), stop);
                failures.iter().for_each(|failure| tell(&failure.to_string()));
            }
            std::thread::sleep(interrupt::POLL);
        };
        let (mut survivors, is_over) = (descendants(&workspace), schedule.as_ref().is_some_and(Schedule::is_over));
        if !survivors.is_empty() && !is_over {
            let length = schedule.map_or(AFTERMATH, |it| it.deadline.saturating_duration_since(Instant::now()));
            tell(&format!(
                "process {} outlives the command; recording for up to {} s more, or until Ctrl-C",
                survivors[0],
                length.as_secs()
            ));
            interrupt::catch().doing(running)?;
            interrupt::wait(length, |_| survivors.iter().any(|&pid| platform::is_alive(pid)));
            jvms(&workspace).into_iter().for_each(|pid| stop(pid).unwrap_or_else(|it| tell(&it.to_string())));
            survivors = descendants(&workspace);
        }
        if let Some(pid) = survivors.first() {
            workspace.keep();
            tell(&format!("process {pid} still uses {}; delete that when it has ended", workspace.path().display()));
        }
        Ok(Launched { exit_code: platform::exit_code(status), recordings: collect(&workspace)? })
    }

    /// The JVM's options, and async-profiler's library if that is the engine.
    fn options(&self, workspace: &Workspace) -> Result<(OsString, Option<String>), Error> {
        // A JVM that cannot be stopped, or outlives this process, ends its recording by itself.
        let limit = self.duration.map(|duration| duration + GRACE);
        let (options, profiler) = match self.engine {
            Engine::Flight(settings) => {
                let ([base, ours], name, folder) =
                    (settings.write(workspace, None, true)?, workspace.name(), workspace.path().display());
                let delay =
                    self.delay.map(|delay| format!(",delay={}ms", delay.as_millis().max(1000))).unwrap_or_default();
                let limit = limit.map(|limit| format!(",duration={}ms", limit.as_millis())).unwrap_or_default();
                // Given a folder, each JVM names a file of its own, also where `%p` is unknown.
                let start = format!(
                    "name={name},settings={base},settings={ours},{MAX_SIZE},dumponexit=true,filename={folder}{delay}{limit}"
                );
                let recorder = format!("stackdepth={STACK_DEPTH},repository={}", workspace.inner(REPOSITORY));
                (format!("'-XX:FlightRecorderOptions={recorder}' '-XX:StartFlightRecording={start}'"), None)
            }
            Engine::Async(_) if self.delay.is_some() => {
                return Err(Error::Refused(
                    "async-profiler cannot start late at launch; attach later, or use --from on the result".into(),
                ));
            }
            Engine::Async(options) => {
                let library = options.place(workspace, None)?;
                (
                    format!("'-agentpath:{library}={}'", options.start(&workspace.inner("async-pid-%p.jfr"), limit)),
                    Some(library),
                )
            }
        };
        // Without these, samples in inlined code fall on the nearest safepoint.
        Ok((format!("-XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints {options}").into(), profiler))
    }
}

/// What other versions of Java would refuse, so that it cannot go to every JVM that a command starts.
fn option_for(java: &Path) -> Option<&'static str> {
    let home = java.ancestors().nth(2)?;
    // Java 8 often has no `release` file, and is the last with this jar.
    if ["lib/rt.jar", "jre/lib/rt.jar"].iter().any(|jar| home.join(jar).exists()) {
        // Otherwise code from C1 allocates without any event.
        return Some("-XX:-FastTLABRefill");
    }
    // Keeps the recorder's greeting off the program's output.
    (feature_version(&installed_version(java)?)? >= 17).then_some("-Xlog:jfr+startup=off")
}

/// The real file, for a command that is `java` itself.
fn find_java(program: &Path) -> Option<PathBuf> {
    let folders: Vec<PathBuf> = if program.components().count() > 1 {
        vec![".".into()]
    } else {
        std::env::split_paths(&std::env::var_os("PATH")?).collect()
    };
    let found = folders
        .iter()
        .find_map(|folder| folder.join(program).with_extension(std::env::consts::EXE_EXTENSION).canonicalize().ok());
    found.filter(|_| program.file_stem().is_some_and(|name| name == "java"))
}

/// The processes that inherited the options, whoever their parent is by now.
fn descendants(workspace: &Workspace) -> Vec<u32> {
    let is_ours = |variable: &OsString| {
        variable.to_str().is_some_and(|text| text.starts_with(OPTIONS) && text.contains(&workspace.name()))
    };
    processes(None)
        .processes()
        .values()
        .filter(|process| process.environ().iter().any(is_ours))
        .map(|process| process.pid().as_u32())
        .collect()
}

fn jvms(workspace: &Workspace) -> Vec<u32> {
    descendants(workspace).into_iter().filter(|&pid| Jvm::with_pid(pid).is_ok()).collect()
}

fn stop(pid: u32, workspace: &Workspace, profiler: Option<&str>) -> Result<(), Error> {
    let Ok(jvm) = Jvm::with_pid(pid) else { return Ok(()) };
    let file = format!("stopped-pid-{pid}.jfr");
    let stopped = match profiler {
        Some(library) => jvm.load_profiler(library, crate::profiler::STOP),
        None => jvm.stop_flight(workspace, Some(&workspace.inner(&file))),
    };
    // A JVM that is still starting may obey without a word.
    if stopped.is_ok() || has_content(&workspace.path().join(&file)) {
        return Ok(());
    }
    hold_chunks(workspace, jvm.access.own_pid).doing(|| format!("cannot keep the chunks of JVM {pid}"))?;
    if jvm.attachable {
        return stopped;
    }
    Err(Error::Refused(format!("JVM {pid} takes no commands, so its recording is {} s longer", GRACE.as_secs())))
}
