//! How a JVM was running: its load, its age and its options.

use jheft_profile::Unit;

use super::code::Code;
use super::readings::Wish;
use super::recorded::{Recorded, Wanted};
use crate::load::jvm_load;
use crate::runs::records_at_launch;
use crate::threads::ThreadDumps;
use crate::weights::ProfileKind;

/// What [`Recorded::failure`] needs.
pub(crate) const FAILURES: &[Wish] =
    &[("Shutdown", &["reason"]), ("DumpReason", &["reason"]), ("ThreadDump", &["result"])];

/// Until this age a JVM may still be warming up.
pub(super) const YOUNG_SECONDS: f64 = 120.0;

pub(crate) fn is_debugger_option(option: &str) -> bool {
    option.starts_with("-Xrunjdwp")
        || option.starts_with("-agent") && option.split('=').take(1).any(|it| it.contains("jdwp"))
}

impl Recorded {
    /// The cores that the JVM may use.
    pub(crate) fn cores(&self) -> Option<f64> {
        self.setting("ContainerConfiguration", "effectiveCpuCount").or(self.setting("CPUInformation", "hwThreads"))
    }

    /// The most that the heap may grow to.
    pub(crate) fn heap_limit(&self) -> Option<f64> {
        self.setting("GCHeapConfiguration", "maxSize")
    }

    /// That of its container, or else of its machine.
    pub(super) fn memory_limit(&self) -> Option<f64> {
        self.setting("ContainerConfiguration", "memoryLimit").or(self.setting("PhysicalMemory", "totalSize"))
    }

    /// Bytes a second, by the heap's growth between collections.
    pub(crate) fn allocation_rate(&self) -> Option<f64> {
        self.gc.as_ref()?.allocated_bytes_per_second
    }

    /// `app` names the application's packages; they are guessed from the main class if it is empty.
    pub(crate) fn code(&self, app: &[String]) -> Code {
        Code::new(app, self.run.as_ref().and_then(|run| run.main.as_deref()))
    }

    /// Its shares of the whole machine, by time.
    pub(super) fn loads(&self) -> Vec<(i64, f64)> {
        self.events("CPULoad").iter().filter_map(|it| Some((it.time, jvm_load(|field| it.number(field))?))).collect()
    }

    /// Their mean.
    pub(super) fn load(&self) -> Option<f64> {
        let loads = self.loads();
        loads.iter().map(|(_, load)| *load).reduce(|a, b| a + b).map(|sum| sum / loads.len() as f64)
    }

    /// A share of the whole machine, in cores.
    pub(super) fn cores_at(&self, load: f64) -> Option<f64> {
        Some(load * self.setting("CPUInformation", "hwThreads")?)
    }

    /// The cores that the samples alone account for.
    pub(super) fn sampled_cores(&self) -> f64 {
        self.per_second(self.total(Wanted::profile(ProfileKind::Cpu), &Unit::Nanoseconds) / 1e9)
    }

    /// The cores that the whole JVM kept busy, by its load events or by samples of CPU time.
    pub(crate) fn used_cores(&self) -> Option<f64> {
        let by_threads = || {
            // Each event gives a thread's mean since its last one, as a share of the cores that the JVM may use.
            let mut last = rustc_hash::FxHashMap::default();
            let seconds = self.events("ThreadCPULoad").iter().filter_map(|it| {
                let since = last.insert(it.number("eventThread.javaThreadId")? as i64, it.time)?;
                Some((it.number("user")? + it.number("system")?) * it.time.saturating_sub(since) as f64 / 1e9)
            });
            let (first, last) = self.events("ThreadCPULoad").first().zip(self.events("ThreadCPULoad").last())?;
            let covered =
                Some(last.time.saturating_sub(first.time) as f64 / 1e9).filter(|&it| it >= self.seconds / 3.0)?;
            Some(seconds.reduce(|a, b| a + b)? / covered * self.cores()?)
        };
        let by_samples = || {
            self.profile(Wanted::profile(ProfileKind::Cpu)).filter(|it| it.is_cpu_time).map(|_| self.sampled_cores())
        };
        self.load().and_then(|load| self.cores_at(load)).or_else(by_samples).or_else(by_threads)
    }

    pub(crate) fn cpu_nanos(&self) -> Option<f64> {
        self.used_cores().map(|cores| cores * self.seconds * 1e9)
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

    /// Starting the recorder takes some seconds on a busy machine.
    pub(crate) fn is_from_launch(&self) -> bool {
        let is_whole = self.run.as_ref().is_some_and(|run| run.start_nanos == self.span.start);
        is_whole && self.age_seconds().is_some_and(|age| age < 15.0) && self.options().any(records_at_launch)
    }

    /// Why the JVM ended, if that was a fatal error, with the event that says so.
    pub(super) fn crash(&self) -> Option<(&'static str, &str)> {
        let reasons = ["Shutdown", "DumpReason"]
            .into_iter()
            .flat_map(|event| self.all(event).iter().map(move |it| (event, it.text("reason"))));
        reasons.into_iter().find(|(_, reason)| ["VM Error", "Crash", "Core dump"].iter().any(|it| reason.contains(it)))
    }

    pub(super) fn thread_dumps(&self, file: &str) -> ThreadDumps {
        ThreadDumps::of_texts(file, self.events("ThreadDump").iter().map(|dump| dump.text("result")))
    }

    /// What kept it from doing its work at all.
    pub(crate) fn failure(&self) -> Option<&'static str> {
        let is_deadlocked = || !self.thread_dumps("").report().deadlocks.is_empty();
        self.crash().map(|_| "crashed").or_else(|| is_deadlocked().then_some("has a deadlock"))
    }

    /// Young, and either seen from its start for less than a minute or still busy loading and compiling.
    pub(crate) fn is_cold(&self) -> bool {
        let is_loading = self.rate("ClassLoadingStatistics", "loadedClassCount").is_some_and(|rate| rate > 100.0);
        self.age_seconds().is_some_and(|age| {
            (age < 3.0 || self.is_from_launch()) && self.seconds < 60.0
                || age < 10.0 && self.compiling_share() > 0.05
                || age < YOUNG_SECONDS && (is_loading || self.compiling_share() > 0.15)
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
