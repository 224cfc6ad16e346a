//! The JDK's own recorder, through its diagnostic commands.

use std::time::Duration;

use crate::error::Error;
use crate::jvm::Jvm;
use crate::settings::Settings;
use crate::workspace::{Product, Workspace};

/// Past this the JVM drops the oldest chunks, so that a forgotten recording cannot fill the disk.
pub(crate) const MAX_SIZE: &str = "maxsize=2000M";

impl Jvm {
    /// Whether any recording is running or about to.
    pub(crate) fn is_recording(&self) -> Result<bool, Error> {
        let reply = self.command("JFR.check").map_err(|error| match error {
            Error::Failed { reply, .. } => self
                .refusal(&format!("it has no Flight Recorder ({reply}); use Java 8u262 or later, or --engine async")),
            other => other,
        })?;
        Ok(String::from_utf8_lossy(&reply).lines().any(|line| line.contains("(running)") || line.contains("(delayed)")))
    }

    /// The JVM ends the recording by itself after `limit`. Gives whether another one was running.
    pub(crate) fn start_flight(
        &self,
        workspace: &Workspace,
        settings: &Settings,
        file: &str,
        limit: Duration,
    ) -> Result<bool, Error> {
        let is_shared = self.is_recording()?;
        let [base, ours] = settings.write(workspace, Some(self), !is_shared)?;
        let (name, seconds) = (workspace.name(), limit.as_secs());
        let line = format!(
            "JFR.start name={name} settings=\"{base}\" settings=\"{ours}\" duration={seconds}s {MAX_SIZE} filename=\"{file}\""
        );
        self.command_expecting(&line, "Started recording").map(|()| is_shared)
    }

    /// Without a file, the JVM writes the one that the recording was started with.
    pub(crate) fn stop_flight(&self, workspace: &Workspace, file: Option<&str>) -> Result<(), Error> {
        let file = file.map(|file| format!(" filename=\"{file}\"")).unwrap_or_default();
        self.command_expecting(&format!("JFR.stop name={}{file}", workspace.name()), "Stopped recording")
    }

    /// The recent past of the recordings that are running, in whole chunks. They go on unchanged.
    pub fn recent_past(&self, length: Duration) -> Result<Product, Error> {
        let workspace = Workspace::for_jvm(self, None)?;
        if !self.is_recording()? {
            let way_out = "record from now on without --last, or start it with -XX:StartFlightRecording";
            return Err(Error::Refused(format!(
                "JVM {} has no recording running, so there is no past to save; {way_out}",
                self.pid
            )));
        }
        let line = format!("JFR.dump maxage={}s filename=\"{}\"", length.as_secs().max(1), workspace.inner("past.jfr"));
        self.command_expecting(&line, "Dumped recording")?;
        workspace.open(Some(self), "past.jfr")
    }
}
