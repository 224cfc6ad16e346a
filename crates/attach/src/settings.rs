//! JFR settings that make the weights true. They are laid over the JVM's own `profile`, so they fit every JDK: that
//! brings the TLAB events on 8 and 11 and allocation samples later, and a JVM ignores what it does not know.

use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use crate::error::{Doing, Error};
use crate::jvm::Jvm;
use crate::workspace::Workspace;

const PRIVATE: &[&str] =
    &["InitialEnvironmentVariable#enabled=false", "SystemProcess#enabled=false", "ProcessStart#enabled=false"];

const DETAILED: &[&str] = &[
    "JavaMonitorEnter#threshold=100us",
    "ThreadPark#threshold=100us",
    "SocketRead#threshold=100us",
    "SocketWrite#threshold=100us",
    "FileRead#threshold=100us",
    "FileWrite#threshold=100us",
    "FileForce#threshold=100us",
    // JDK 25's throttle drops long waits as readily as short ones.
    "SocketRead#throttle=off",
    "SocketWrite#throttle=off",
    "FileRead#throttle=off",
    "FileWrite#throttle=off",
    // The collector writes these inside its pauses, the more the more survives, and no finding reads them.
    "PromoteObjectInNewPLAB#enabled=false",
    "PromoteObjectOutsidePLAB#enabled=false",
    "ContainerCPUThrottling#period=1s",
    "DirectBufferStatistics#period=1s",
    #[cfg(target_os = "linux")]
    "CPUTimeSample#enabled=true",
];

const DUMP_PERIOD: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Settings {
    /// `default`, `profile` or a `.jfc` file, in place of jheft's own.
    pub base: Option<String>,
    pub overrides: Vec<Override>,
    /// Where it is known, so that a short recording has thread dumps too.
    pub duration: Option<Duration>,
}

/// `EVENT#SETTING=VALUE`, as the JDK writes it.
#[derive(Debug, Clone, PartialEq)]
pub struct Override {
    event: String,
    name: String,
    value: String,
}

impl FromStr for Override {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts =
            text.trim_start_matches('+').split_once('#').and_then(|(event, rest)| Some((event, rest.split_once('=')?)));
        let (event, (name, value)) = parts.ok_or("write EVENT#SETTING=VALUE, such as jdk.ThreadPark#threshold=0ms")?;
        let event = if event.contains('.') { event.to_owned() } else { format!("jdk.{event}") };
        Ok(Self { event, name: name.to_owned(), value: value.to_owned() })
    }
}

impl Settings {
    /// Whether the user has asked for nothing that could bring in environment variables or command lines.
    pub fn is_private(&self) -> bool {
        let asks = |it: &Override| {
            PRIVATE.iter().filter_map(|text| text.parse().ok()).any(|private: Override| private.event == it.event)
        };
        self.file().is_none() && !self.overrides.iter().any(asks)
    }

    fn file(&self) -> Option<&Path> {
        self.base.as_deref().filter(|base| !matches!(*base, "default" | "profile")).map(Path::new)
    }

    /// The values for `settings=`, of which later ones win. Running recordings share their most detailed settings, so
    /// ours are left out where they would burden another.
    pub(crate) fn write(&self, workspace: &Workspace, jvm: Option<&Jvm>, is_alone: bool) -> Result<[String; 2], Error> {
        let base = match self.file() {
            Some(path) => workspace.write(
                jvm,
                "given.jfc",
                &std::fs::read(path).doing(|| format!("cannot read {}", path.display()))?,
            )?,
            None => self.base.clone().unwrap_or_else(|| "profile".into()),
        };
        // A deadlock leaves no other event.
        let period = self.duration.map_or(DUMP_PERIOD, |it| (it * 2 / 5).clamp(Duration::from_secs(1), DUMP_PERIOD));
        let (dumps, is_detailed) =
            (format!("ThreadDump#period={}s", period.as_secs()), self.base.is_none() && is_alone);
        let ours = [(self.file().is_none(), PRIVATE), (is_detailed, DETAILED), (is_detailed, &[dumps.as_str()])];
        let ours = ours
            .into_iter()
            .filter(|(is_wanted, _)| *is_wanted)
            .flat_map(|(_, texts)| texts)
            .filter_map(|text| text.parse().ok());
        let xml = configuration(ours.chain(self.overrides.iter().cloned()));
        Ok([base, workspace.write(jvm, "jheft.jfc", xml.as_bytes())?])
    }
}

fn configuration(overrides: impl Iterator<Item = Override>) -> String {
    let escape = |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;");
    let mut events = std::collections::BTreeMap::<_, std::collections::BTreeMap<_, _>>::new();
    for Override { event, name, value } in overrides {
        events.entry(escape(&event)).or_default().insert(escape(&name), escape(&value));
    }
    let events = events.iter().map(|(event, settings)| {
        let settings: String =
            settings.iter().map(|(name, value)| format!("<setting name=\"{name}\">{value}</setting>")).collect();
        format!("<event name=\"{event}\">{settings}</event>\n")
    });
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<configuration version=\"2.0\" label=\"jheft\">\n{}</configuration>\n",
        events.collect::<String>()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_override_wins_and_stays_text() {
        assert!(PRIVATE.iter().chain(DETAILED).all(|text| text.parse::<Override>().is_ok()));
        let xml = configuration(
            ["ThreadPark#threshold=1ms", "+jdk.ThreadPark#threshold=<2"].iter().map(|text| text.parse().unwrap()),
        );
        assert!(xml.contains("<event name=\"jdk.ThreadPark\"><setting name=\"threshold\">&lt;2</setting></event>"));
    }
}
