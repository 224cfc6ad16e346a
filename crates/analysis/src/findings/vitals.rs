//! How a JVM was running: its load, its age and its options.

use jheft_profile::Unit;

use super::recorded::{Recorded, Wanted};
use crate::weights::ProfileKind;

/// Until this age a JVM may still be warming up.
const YOUNG_SECONDS: f64 = 120.0;

pub(crate) fn is_debugger_option(option: &str) -> bool {
    option.starts_with("-Xrunjdwp")
        || option.starts_with("-agent") && option.split('=').take(1).any(|it| it.contains("jdwp"))
}

impl Recorded {
    /// The cores that the JVM may use.
    pub(crate) fn cores(&self) -> Option<f64> {
        self.setting("ContainerConfiguration", "effectiveCpuCount").or(self.setting("CPUInformation", "hwThreads"))
    }

    /// Of the whole machine.
    pub(super) fn load(&self) -> Option<f64> {
        Some(self.mean("CPULoad", "jvmUser")? + self.mean("CPULoad", "jvmSystem")?)
    }

    /// The cores that the samples alone account for.
    pub(super) fn sampled_cores(&self) -> f64 {
        self.per_second(self.total(Wanted::profile(ProfileKind::Cpu), &Unit::Nanoseconds) / 1e9)
    }

    /// The cores that the whole JVM kept busy, by its load events or by samples of CPU time.
    pub(crate) fn used_cores(&self) -> Option<f64> {
        let machine = self.setting("CPUInformation", "hwThreads");
        let by_threads = || {
            // Each event gives a thread's mean since its last one, or since it began.
            let (mut last, loads) = (rustc_hash::FxHashMap::default(), self.events("ThreadCPULoad"));
            let seconds = loads.iter().map(|it| {
                let since = last.insert(it.text("eventThread"), it.time).unwrap_or(self.span.start);
                (it.number("user").unwrap_or(0.0) + it.number("system").unwrap_or(0.0))
                    * it.time.saturating_sub(since) as f64
                    / 1e9
            });
            (!loads.is_empty()).then(|| self.per_second(seconds.sum()))
        };
        let by_samples = || {
            self.profile(Wanted::profile(ProfileKind::Cpu)).filter(|it| it.is_cpu_time).map(|_| self.sampled_cores())
        };
        let scaled = |load: Option<f64>| Some(load? * machine?);
        scaled(self.load()).or_else(by_samples).or_else(|| scaled(by_threads()))
    }

    pub(super) fn paused_share(&self) -> f64 {
        self.gc.as_ref().map_or(0.0, |gc| gc.paused_share)
    }

    pub(super) fn compiling_share(&self) -> f64 {
        self.rate("CompilerStatistics", "totalTimeSpent").unwrap_or(0.0) / 1e9
    }

    /// When the time looked at began.
    pub(crate) fn age_seconds(&self) -> Option<f64> {
        Some(((self.span.start as f64 - self.setting("JVMInformation", "jvmStartTime")?) / 1e9).max(0.0))
    }

    /// Young, and either seen from its start for less than a minute or still busy loading and compiling.
    pub(crate) fn is_cold(&self) -> bool {
        let is_loading = self.rate("ClassLoadingStatistics", "loadedClassCount").is_some_and(|rate| rate > 100.0);
        self.age_seconds().is_some_and(|age| {
            age < 2.0 && self.seconds < 60.0 || age < YOUNG_SECONDS && (is_loading || self.compiling_share() > 0.15)
        })
    }

    pub(crate) fn options(&self) -> impl DoubleEndedIterator<Item = &str> + Clone {
        self.text("JVMInformation", "jvmArguments").split_whitespace()
    }

    pub(crate) fn has_debugger(&self) -> bool {
        self.options().any(is_debugger_option)
            || self.all("NativeAgent").iter().any(|agent| agent.text("name") == "jdwp")
    }

    /// The option that keeps the optimising compiler from running.
    pub(crate) fn compiler_limit(&self) -> Option<&str> {
        let level =
            self.options().rfind(|option| option.starts_with("-XX:TieredStopAtLevel=")).filter(|it| !it.ends_with('4'));
        let switches = ["-Xint", "-Djava.compiler=NONE", "-XX:-UseCompiler", "-XX:CompilationMode=quick-only"];
        self.options().find(|option| switches.contains(option)).or(level)
    }
}
