//! A running JVM, and commands to it.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use serde::Serialize;
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind, Users};

use crate::error::Error;
use crate::perfdata::PerfData;
use crate::platform::{self, Access};

const OPTION_VARIABLES: [&str; 3] = ["JAVA_TOOL_OPTIONS=", "JDK_JAVA_OPTIONS=", "_JAVA_OPTIONS="];
/// The launcher's options whose value is the next argument.
const OPTIONS_WITH_VALUES: [&str; 14] = [
    "-cp",
    "-classpath",
    "--class-path",
    "-p",
    "--module-path",
    "--upgrade-module-path",
    "--add-modules",
    "--limit-modules",
    "--enable-native-access",
    "--add-opens",
    "--add-exports",
    "--add-reads",
    "--patch-module",
    "--source",
];
const MAIN_MODULE: &str = "--module=";
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Jvm {
    pub pid: u32,
    /// The main class or jar, without the program's arguments, which may hold secrets.
    pub main: String,
    pub version: Option<String>,
    pub user: String,
    pub uptime_seconds: u64,
    pub attachable: bool,
    /// Why not, and the way out.
    pub obstacle: Option<String>,
    #[serde(skip)]
    pub(crate) access: Access,
    #[serde(skip)]
    pub(crate) options: Vec<String>,
    /// Its counters say that its start-up is over.
    #[serde(skip)]
    #[cfg_attr(windows, expect(dead_code))]
    pub(crate) has_started: bool,
    #[serde(skip)]
    pub(crate) heap_bytes: u64,
    #[serde(skip)]
    #[cfg_attr(unix, expect(dead_code))]
    pub(crate) executable: Option<PathBuf>,
}

/// The given processes or all, with their command lines and environments.
pub(crate) fn processes(pids: Option<&[u32]>) -> System {
    let pids: Option<Vec<_>> = pids.map(|pids| pids.iter().map(|&pid| Pid::from_u32(pid)).collect());
    let (always, mut system) = (UpdateKind::Always, System::new());
    let details = ProcessRefreshKind::nothing()
        .without_tasks()
        .with_memory()
        .with_cmd(always)
        .with_exe(always)
        .with_environ(always)
        .with_user(always);
    system.refresh_processes_specifics(
        pids.as_deref().map_or(ProcessesToUpdate::All, ProcessesToUpdate::Some),
        false,
        details,
    );
    system
}

impl Jvm {
    /// By pid.
    pub fn all() -> Vec<Self> {
        let mut jvms: Vec<_> =
            processes(platform::candidates().as_deref()).processes().values().filter_map(Self::of).collect();
        jvms.sort_by_key(|jvm| jvm.pid);
        jvms
    }

    /// By pid, or by part of the main class's or jar's name, which must match just one.
    pub fn find(target: &str) -> Result<Self, Error> {
        if let Ok(pid) = target.parse() {
            return Self::with_pid(pid);
        }
        let mut matches = Self::all();
        matches.retain(|jvm| jvm.main.to_lowercase().contains(&target.to_lowercase()));
        if matches.len() > 1 {
            let listed: Vec<_> = matches.iter().map(|jvm| format!("{} {}", jvm.pid, jvm.main)).collect();
            return Err(Error::Refused(format!(
                "`{target}` matches {} JVMs; give one's pid: {}",
                matches.len(),
                listed.join(", ")
            )));
        }
        matches.pop().ok_or_else(|| {
            Error::Refused(format!("no JVM's main class or jar matches `{target}`; `jheft ps` lists them"))
        })
    }

    pub(crate) fn with_pid(pid: u32) -> Result<Self, Error> {
        let look = || {
            processes(Some(&[pid])).process(Pid::from_u32(pid)).map(|it| (Self::of(it), it.run_time(), is_launcher(it)))
        };
        let mut seen = look();
        // A launcher takes a moment to load the JVM.
        crate::interrupt::wait(Duration::from_secs(2), |_| {
            matches!(seen, Some((None, ..=2, true))) && {
                seen = look();
                true
            }
        });
        match seen {
            Some((Some(jvm), ..)) => Ok(jvm),
            Some(_) => Err(Error::Refused(format!(
                "process {pid} is not a JVM, and was left alone; `jheft ps` lists the JVMs"
            ))),
            None => Err(Error::Refused(format!("there is no process {pid}; `jheft ps` lists the JVMs"))),
        }
    }

    pub(crate) fn of(process: &Process) -> Option<Self> {
        static USERS: LazyLock<Users> = LazyLock::new(Users::new_with_refreshed_list);
        let (access, data) = platform::inspect(process)?;
        let data = data.unwrap_or_default();
        let arguments: Vec<_> =
            process.cmd().iter().skip(1).map(|argument| argument.to_string_lossy().into_owned()).collect();
        let main_position = main_position(&arguments);
        let variables = process.environ().iter().filter_map(|variable| variable.to_str());
        let from_variables =
            variables.filter_map(|variable| OPTION_VARIABLES.iter().find_map(|name| variable.strip_prefix(name)));
        let listed =
            from_variables.chain(["java.rt.vmFlags", "java.rt.vmArgs"].into_iter().filter_map(|name| data.text(name)));
        let options =
            listed.flat_map(str::split_whitespace).map(str::to_owned).chain(arguments[..main_position].iter().cloned());
        let user = process
            .user_id()
            .map(|id| USERS.get_user_by_id(id).map_or_else(|| id.to_string(), |user| user.name().to_owned()));
        let published = data.text("sun.rt.javaCommand").map(|command| {
            // The JVM joins the main class or jar and its arguments with spaces, which a jar's path may hold too.
            let whole = arguments.iter().filter(|argument| {
                command.strip_prefix(*argument).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
            });
            whole
                .min_by_key(|argument| argument.len())
                .map_or(command.split(' ').next().unwrap_or_default(), String::as_str)
        });
        let given = arguments.get(main_position).filter(|_| is_launcher(process));
        let given = given.map(|main| main.trim_start_matches(MAIN_MODULE));
        let mut jvm = Self {
            pid: process.pid().as_u32(),
            main: published.or(given).map_or_else(|| process.name().to_string_lossy().into_owned(), str::to_owned),
            version: data
                .text("java.property.java.version")
                .map(str::to_owned)
                .or_else(|| installed_version(&access.host_path(process.exe()?))),
            user: user.unwrap_or_default(),
            uptime_seconds: process.run_time(),
            attachable: true,
            obstacle: None,
            options: options.collect(),
            has_started: data.numbers.get("sun.rt.createVmEndTime").is_some_and(|&time| time > 0),
            heap_bytes: data.heap_used().unwrap_or(process.memory()),
            executable: process.exe().map(Path::to_owned),
            access,
        };
        jvm.obstacle = jvm.find_obstacle(&data);
        jvm.attachable = jvm.obstacle.is_none();
        Some(jvm)
    }

    fn find_obstacle(&self, data: &PerfData) -> Option<String> {
        let is_disabled = match data.text("sun.rt.jvmCapabilities") {
            Some(capabilities) => capabilities.starts_with('0'),
            None => self.has_flag("DisableAttachMechanism"),
        };
        let disabled =
            "it runs with -XX:+DisableAttachMechanism; start it without, or through `jheft record -- COMMAND`";
        is_disabled.then(|| disabled.to_owned()).or_else(|| platform::obstacle(self))
    }

    /// Whether the last mention of a boolean `-XX` flag switches it on.
    pub(crate) fn has_flag(&self, name: &str) -> bool {
        self.options.iter().rev().find_map(|option| option.strip_suffix(name)).is_some_and(|sign| sign.ends_with('+'))
    }

    /// 8 for `1.8.0_472`, 21 for `21.0.1`.
    pub fn feature_version(&self) -> Option<u32> {
        feature_version(self.version.as_deref()?)
    }

    pub fn is_alive(&self) -> bool {
        platform::is_alive(self.pid)
    }

    /// Runs a diagnostic command, as `jcmd` does. A failed command often still succeeds here: check its reply.
    pub fn command(&self, line: &str) -> Result<Vec<u8>, Error> {
        self.send(["jcmd", line, "", ""], Some(PATIENCE))
    }

    /// Fails unless the reply has these words.
    pub(crate) fn command_expecting(&self, line: &str, words: &str) -> Result<(), Error> {
        let reply = self.command(line)?;
        if String::from_utf8_lossy(&reply).contains(words) { Ok(()) } else { Err(self.failure(line, &reply)) }
    }

    /// `request` is an attach operation and its three arguments.
    pub(crate) fn send(&self, request: [&str; 4], patience: Option<Duration>) -> Result<Vec<u8>, Error> {
        if let Some(obstacle) = &self.obstacle {
            return Err(self.refusal(obstacle));
        }
        match platform::exchange(self, request, patience)? {
            (true, reply) => Ok(reply),
            (false, reply) => Err(self.failure(if request[0] == "jcmd" { request[1] } else { request[0] }, &reply)),
        }
    }

    pub(crate) fn refusal(&self, why: &str) -> Error {
        Error::Refused(format!("cannot attach to JVM {}: {why}", self.pid))
    }

    pub(crate) fn failure(&self, command: &str, reply: &[u8]) -> Error {
        let reply = String::from_utf8_lossy(reply).split_whitespace().collect::<Vec<_>>().join(" ");
        Error::Failed { pid: self.pid, command: command.split(' ').next().unwrap_or_default().to_owned(), reply }
    }
}

pub(crate) fn is_launcher(process: &Process) -> bool {
    Path::new(process.name()).file_stem().is_some_and(|name| name == "java" || name == "javaw")
}

/// The position of the main class, module or jar among a launcher's arguments.
fn main_position(arguments: &[String]) -> usize {
    let mut position = 0;
    let is_option = |argument: &&String| argument.starts_with(['-', '@']) && !argument.starts_with(MAIN_MODULE);
    while let Some(option) = arguments.get(position).filter(is_option) {
        position += 1 + usize::from(OPTIONS_WITH_VALUES.contains(&option.as_str()));
    }
    position.min(arguments.len())
}

/// From the `release` file above `bin/java`, or above `jre/bin/java`.
pub(crate) fn installed_version(executable: &Path) -> Option<String> {
    let release =
        executable.ancestors().skip(2).take(2).find_map(|home| std::fs::read_to_string(home.join("release")).ok())?;
    release.lines().find_map(|line| Some(line.strip_prefix("JAVA_VERSION=")?.trim_matches('"').to_owned()))
}

pub(crate) fn feature_version(version: &str) -> Option<u32> {
    version.strip_prefix("1.").unwrap_or(version).split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_main_class_follows_the_options() {
        let position = |line: &str| main_position(&line.split(' ').map(String::from).collect::<Vec<_>>());
        assert_eq!(["-Xmx1g -cp lib a.Main -x", "-jar app.jar", "-version", "-cp"].map(position), [3, 1, 1, 1]);
        assert_eq!(["--enable-native-access a -m a/b.Main", "-p lib --module=a/b.Main secret"].map(position), [3, 2]);
        assert_eq!(["1.8.0_472", "21.0.1", "25-ea"].map(feature_version), [8, 21, 25].map(Some));
    }
}
