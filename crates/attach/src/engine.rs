//! Recording a running JVM, with either engine.

use std::time::{Duration, Instant};

use crate::error::{Doing, Error};
use crate::jvm::Jvm;
use crate::profiler::{AsyncOptions, STOP};
use crate::settings::Settings;
use crate::workspace::{Product, Workspace};

/// If jheft is killed, the JVM stops by itself this long after it should have been stopped.
pub(crate) const GRACE: Duration = Duration::from_secs(5);
const FILE: &str = "recording.jfr";

pub enum Engine {
    Flight(Settings),
    Async(AsyncOptions),
}

/// A recording in progress.
pub struct Session<'a> {
    jvm: &'a Jvm,
    workspace: Workspace,
    product: Product,
    /// async-profiler's library, if that is the engine.
    profiler: Option<String>,
    self_stop: Instant,
    /// Another recording was running, so the two share their settings and their events.
    pub is_shared: bool,
}

impl Jvm {
    pub fn start(&self, engine: &Engine, duration: Duration) -> Result<Session<'_>, Error> {
        let (workspace, limit) = (Workspace::for_jvm(self, None)?, duration + GRACE);
        let file = workspace.write(Some(self), FILE, &[])?;
        let (product, self_stop) = (workspace.open(Some(self), FILE)?, Instant::now() + limit - Duration::from_secs(1));
        let (profiler, is_shared) = match engine {
            Engine::Flight(settings) => (None, self.start_flight(&workspace, settings, &file, limit)?),
            Engine::Async(options) => (Some(self.start_profiler(&workspace, options, &file, limit)?), false),
        };
        Ok(Session { jvm: self, workspace, product, profiler, self_stop, is_shared })
    }
}

impl Session<'_> {
    /// A JVM that has exited, or has stopped by itself, has written the file already.
    pub fn stop(self) -> Result<Product, Error> {
        let Self { jvm, workspace, product, profiler, self_stop, .. } = self;
        let size = || product.size().doing(|| "cannot read the recording".into());
        let stopped = match profiler {
            _ if !jvm.is_alive() => Ok(()),
            // By now a running profiler may be someone else's.
            Some(_) if Instant::now() > self_stop + GRACE => Ok(()),
            Some(library) => jvm.load_profiler(&library, STOP),
            None => jvm.stop_flight(&workspace, None),
        };
        if stopped.is_err() {
            // It may be on its way out, and still writing.
            let deadline = Instant::now() + GRACE;
            while jvm.is_alive() && Instant::now() < deadline {
                std::thread::sleep(crate::interrupt::POLL);
            }
        }
        match (size()?, stopped) {
            (0, Err(error)) if jvm.is_alive() => Err(error),
            (0, _) => Err(Error::Refused(format!(
                "JVM {} ended without writing the recording; jheft can read what it left in its repository, a folder ending in _{} in {}",
                jvm.pid,
                jvm.access.own_pid,
                jvm.access.temp.display()
            ))),
            _ => Ok(product),
        }
    }
}
