//! async-profiler 4, as an agent in the JVM.

use std::io::Read;
use std::path::PathBuf;
use std::time::Duration;

use crate::error::{Doing, Error};
use crate::jvm::Jvm;
use crate::platform;
use crate::workspace::Workspace;

const LIBRARY: &str = "libasyncProfiler.so";
/// Without a word on the program's own output.
pub(crate) const STOP: &str = "stop,quiet";

pub enum Library {
    File(PathBuf),
    /// Taken out of a jar.
    Bytes(Vec<u8>),
}

pub struct AsyncOptions {
    pub library: Library,
    /// `cpu`, `wall`, `alloc`, `live`, `lock` or `native`; anything else goes to the profiler as its `event`.
    pub events: Vec<String>,
    pub interval: Option<Duration>,
    /// Wall-clock samples only of the threads that the program registers.
    pub filter: bool,
}

impl AsyncOptions {
    /// The agent's options. It stops by itself after `limit`, and keeps off the program's output.
    pub(crate) fn start(&self, file: &str, limit: Option<Duration>) -> String {
        let interval = |default: u64| self.interval.unwrap_or(Duration::from_millis(default)).as_nanos();
        let events = self.events.iter().map(|event| match event.as_str() {
            "wall" => format!("wall={}", interval(20)),
            "alloc" | "lock" => event.clone(),
            "live" => "alloc,live".into(),
            "native" | "nativemem" => "nativemem=64k".into(),
            "cpu" | "itimer" | "ctimer" => format!("event={event},interval={}", interval(10)),
            counter => format!("event={counter}"),
        });
        let rest =
            [self.filter.then(|| "filter".into()), limit.map(|limit| format!("timeout={}", limit.as_secs().max(1)))];
        format!(
            "start,quiet,jfr,{},file={file}",
            events.chain(rest.into_iter().flatten()).collect::<Vec<_>>().join(",")
        )
    }

    /// The JVM's name for the library. A second copy would not know that the first is running, and would fight it for
    /// signals, so one that is loaded already is used.
    pub(crate) fn place(&self, workspace: &Workspace, jvm: Option<&Jvm>) -> Result<String, Error> {
        let loaded = jvm.and_then(|jvm| platform::loaded_libraries(jvm.pid)).unwrap_or_default();
        let loaded = loaded
            .iter()
            .find(|path| path.file_name().is_some_and(|name| name.to_string_lossy().contains("asyncProfiler")));
        let is_visible = jvm.is_none_or(|jvm| jvm.access.root.is_none() && jvm.access.owner.is_none());
        match (loaded, &self.library) {
            (Some(path), _) => Ok(path.to_string_lossy().into_owned()),
            (_, Library::File(path)) => {
                let reading = || format!("cannot read {}", path.display());
                match path.canonicalize().doing(reading)?.to_str() {
                    Some(path) if is_visible && !path.contains(['=', '\'']) => Ok(path.to_owned()),
                    _ => workspace.write(jvm, LIBRARY, &std::fs::read(path).doing(reading)?),
                }
            }
            (_, Library::Bytes(bytes)) => workspace.write(jvm, LIBRARY, bytes),
        }
    }
}

impl Jvm {
    /// Gives the library's name, with which to stop it.
    pub(crate) fn start_profiler(
        &self,
        workspace: &Workspace,
        options: &AsyncOptions,
        file: &str,
        limit: Duration,
    ) -> Result<String, Error> {
        let library = options.place(workspace, Some(self))?;
        let text = |name: &str| {
            let mut text = String::new();
            let _ = workspace.open(Some(self), name).map(|mut product| product.file.read_to_string(&mut text));
            text
        };
        self.load_profiler(&library, &format!("status,file={}", workspace.inner("status")))?;
        if text("status").contains("is running") {
            return Err(self.refusal(
                "async-profiler is already running in it, and was left alone; wait until it ends, or use --engine jfr",
            ));
        }
        let started = self
            .load_profiler(&library, &format!("{},log={}", options.start(file, Some(limit)), workspace.inner("log")));
        started.map(|()| library).map_err(|error| Error::Refused(format!("{error} {}", text("log").trim())))
    }

    pub(crate) fn load_profiler(&self, library: &str, options: &str) -> Result<(), Error> {
        let reply = self.send(["load", library, "true", options], Some(Duration::from_secs(120)))?;
        match String::from_utf8_lossy(&reply).trim().trim_start_matches("return code: ") {
            "0" => Ok(()),
            _ => Err(self.failure("async-profiler", &reply)),
        }
    }
}
