//! What is wrong with the measurement, and how to record better.

use std::collections::BTreeSet;

use jheft_profile::Frame;

use super::case::{CPU, Case};
use super::finding::{Caveat, Finding, Severity};
use super::readings::Wish;
use super::recorded::Recorded;
use super::words::{bytes, code, counted, number, percent, time};
use crate::recordings::Recordings;
use crate::weights::{ProfileKind, how_to_record};

pub(super) const READS: &[Wish] = &[("DataLoss", &["amount"]), ("CPUTimeSamplesLost", &["lostSamples"])];
/// With fewer, a share is uncertain by more than a tenth of the whole.
const FEWEST_SAMPLES: u64 = 100;

/// What each profile's rules look for.
const SUBJECTS: [(ProfileKind, &str); 5] = [
    (ProfileKind::Cpu, "hot methods"),
    (ProfileKind::Alloc, "allocation sites"),
    (ProfileKind::Lock, "lock contention"),
    (ProfileKind::Io, "slow I/O"),
    (ProfileKind::Exceptions, "where exceptions are thrown"),
];

pub(crate) fn debugger() -> Caveat {
    Caveat::new(
        "debugger",
        "A debugger agent was loaded, which slows exceptions and keeps the compiler from some optimisations",
        "Start the JVM without -agentlib:jdwp: use Run, not Debug.",
    )
}

pub(crate) fn limited_compilation(recorded: &Recorded) -> Option<Caveat> {
    let title = format!(
        "{} kept the optimising compiler off, so costs differ from production's",
        code(recorded.compiler_limit()?)
    );
    Some(Caveat::new(
        "limited-compilation",
        title,
        "Record without that option. IDEs and spring-boot:run add one to start faster.",
    ))
}

pub(super) fn incomplete_recording(recordings: &Recordings) -> Option<Caveat> {
    let advice =
        "If nobody cut or copied it early, the JVM died or was killed: see its log, for an OutOfMemoryError above all.";
    let damage = recordings.files().iter().find_map(|file| file.damage())?;
    Some(Caveat::new("incomplete-recording", damage, advice))
}

fn cold_start(recorded: &Recorded) -> Option<Caveat> {
    let age = time(recorded.age_seconds().filter(|_| recorded.is_cold())?);
    let title = format!("A cold start: the JVM was {age} old, and still loading classes and compiling");
    Some(Caveat::new(
        "cold-start",
        title,
        "Put it under load first and then record, or leave the start out with --from 30s.",
    ))
}

pub(crate) fn busy_host(recorded: &Recorded) -> Option<Caveat> {
    let machine = recorded.mean("CPULoad", "machineTotal")?;
    let others = Some(machine - recorded.load()?).filter(|&others| machine >= 0.8 && others >= 0.25)?;
    let title = format!("The host was busy: other processes used {} of its CPU", percent(others));
    Some(Caveat::new(
        "busy-host",
        title,
        "Times include waiting for a core. Stop the other work, or move the load driver to another machine.",
    ))
}

fn cpu_samples(case: &Case) -> u64 {
    case.profile(CPU).map_or(0, |weighed| weighed.profile.total().samples)
}

fn few_samples(case: &Case) -> Option<Caveat> {
    let samples = cpu_samples(case);
    let title =
        format!("Too few samples: {} cannot rank methods with any certainty", counted(samples as usize, "CPU sample"));
    (samples < FEWEST_SAMPLES)
        .then(|| Caveat::new("few-samples", title, "Record for longer, and while the program is under load."))
}

fn unsampled_cpu(case: &Case) -> Option<Caveat> {
    let title = format!(
        "Samples cover only {} of the CPU that was used; the rest is in native code or the JVM, such as array copies and `Thread.yield`",
        percent(case.barely_sampled?)
    );
    Some(Caveat::new("unsampled-cpu", title, "`jheft record` sees it on JDK 25 for Linux, or with async-profiler."))
}

fn truncated_stacks(case: &Case) -> Option<Caveat> {
    let shares =
        case.profiles.iter().filter(|(wanted, _)| wanted.event().is_none()).map(|(_, weighed)| &weighed.profile);
    let share =
        shares.filter(|it| it.total().samples >= 20).map(|it| it.share_under(&Frame::truncated())).fold(0.0, f64::max);
    let title = format!("Stacks are truncated: up to {} of a profile has lost its outer callers", percent(share));
    (share >= 0.05).then(|| {
        Caveat::new("truncated-stacks", title, "Start the JVM with -XX:FlightRecorderOptions=stackdepth=1024.")
    })
}

fn lost_events(case: &Case) -> Vec<Caveat> {
    let sum = |event, field| case.series(event, field).iter().map(|(_, it)| it).sum::<f64>();
    let mut caveats = Vec::new();
    let mut add = |title: String, advice: &str| caveats.push(Caveat::new("lost-events", title, advice));
    let dropped = sum("DataLoss", "amount");
    if dropped > 0.0 {
        let advice = "Record fewer events, or raise -XX:FlightRecorderOptions=memorysize.";
        add(format!("The recorder lost {} of events", bytes(dropped)), advice);
    }
    let unsampled = sum("CPUTimeSamplesLost", "lostSamples");
    if unsampled > (cpu_samples(case) as f64 / 20.0).max(20.0) {
        let advice = "Sample less often: jdk.CPUTimeSample#throttle=20ms.";
        add(format!("{} CPU-time samples were lost, so CPU times are too low", number(unsampled)), advice);
    }
    let large = case.profiles.iter().filter(|(_, it)| it.profile.total().samples >= 50);
    for event in large.flat_map(|(_, it)| &it.throttled).collect::<BTreeSet<_>>() {
        let advice = format!("{event}#throttle=off keeps them all.");
        add(format!("The JDK throttled {}, so some of those events are missing", code(event)), &advice);
    }
    caveats
}

fn heavy_recording(recordings: &Recordings) -> Option<Caveat> {
    let summary = recordings.summary();
    let (most, seconds) = (summary.events.first()?, (summary.duration_nanos as f64 / 1e9).max(1.0));
    let title = format!(
        "The recording itself slowed the program: it wrote {} {} events a second",
        number(most.count as f64 / seconds),
        code(&most.name)
    );
    (most.count as f64 / seconds >= 20_000.0)
        .then(|| Caveat::new("heavy-recording", title, "Raise that event's threshold, or switch it off."))
}

fn events_off(recordings: &Recordings) -> Option<Caveat> {
    let off: Vec<_> = SUBJECTS.iter().filter(|(kind, _)| !recordings.records(*kind)).collect();
    let settings = recordings.settings().of_run(0);
    let partly = [ProfileKind::Lock, ProfileKind::Io].into_iter().filter(|kind| recordings.records(*kind));
    let is_off = |event: &&str| {
        matches!(settings.history(event, "enabled"), [(_, value)] if value == "false") && !recordings.has_events(event)
    };
    let events: BTreeSet<_> = partly.flat_map(ProfileKind::events).filter(is_off).collect();
    let subjects: Vec<_> = off.iter().map(|(_, subject)| *subject).chain(events.iter().copied()).collect();
    let advice = match off[..] {
        [] if events.is_empty() => return None,
        [(kind, _)] if events.is_empty() => format!("Use {}.", how_to_record(*kind)),
        _ => "Use `jheft record`, or settings=profile. `jheft top -p PROFILE` names the events that a profile needs."
            .into(),
    };
    Some(Caveat::new(
        "event-off",
        format!("Events were switched off, so nothing is known about {}", subjects.join(", ")),
        advice,
    ))
}

/// A wait is recorded when it ends, so only a dump shows one that never does.
fn no_thread_dump(case: &Case, recordings: &Recordings) -> Option<Caveat> {
    let last_cores = case.loads().last().and_then(|&(_, load)| case.cores_at(load));
    let ends_idle = last_cores.map_or(cpu_samples(case) < FEWEST_SAMPLES, |cores| cores < 0.05);
    let title = "The JVM was idle at the end, and without a thread dump a deadlock looks the same";
    (ends_idle && case.dumps.is_empty() && !recordings.has_events("jdk.ThreadDump"))
        .then(|| Caveat::new("no-thread-dump", title, "If it hangs, give the files of `jheft dump threads` as well."))
}

fn virtual_threads(case: &Case) -> Option<Caveat> {
    let mut frames = case.profiles.iter().flat_map(|(_, weighed)| weighed.profile.frames());
    let title =
        "The JDK records no event when a virtual thread parks, so their waits for locks, pools and futures are unknown";
    (!case.dumps.iter().any(|it| it.is_given) && frames.any(|it| it.name.starts_with("java.lang.VirtualThread.")))
        .then(|| Caveat::new("virtual-threads", title, "Give the files of `jheft dump threads` as well."))
}

/// The compiler keeps exact places only at safepoints, so an inlined loop is charged to the code around it.
fn inexact_frames(case: &Case, findings: &[Finding]) -> Option<Caveat> {
    // Other profilers switch the option on themselves, and record no heap configuration.
    let is_blind = case.profile(CPU).is_some()
        && case.heap_limit().is_some()
        && !case.options().any(|option| option == "-XX:+DebugNonSafepoints");
    let is_at_stake = findings.iter().any(|it| it.rule == "cpu-hot-spot" && it.severity > Severity::Info)
        && case.cpu_sites.first().is_some_and(|site| site.cause.is_none());
    let advice =
        "Start the JVM with -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints, as `jheft record -- COMMAND` does.";
    (is_blind && is_at_stake)
        .then(|| Caveat::new("inexact-frames", "The hot method may be one that was inlined into the one named", advice))
}

pub(super) fn of(case: &Case, recordings: Option<&Recordings>, findings: &[Finding]) -> Vec<Caveat> {
    let dumped = case.dumps.iter().flat_map(|dumps| &dumps.report.dumps);
    let has_debugger =
        case.has_debugger() || dumped.flat_map(|dump| dump.threads).any(|thread| thread.name.starts_with("JDWP "));
    let mut caveats: Vec<_> =
        [has_debugger.then(debugger), limited_compilation(case), cold_start(case), busy_host(case)]
            .into_iter()
            .flatten()
            .collect();
    if let Some(recordings) = recordings {
        // Where the fault is a wait or a leak, the samples do not matter.
        let rests_on_samples =
            findings.first().is_none_or(|it| it.severity == Severity::Info || it.rule == "cpu-hot-spot");
        if rests_on_samples && recordings.records(ProfileKind::Cpu) {
            caveats.extend(few_samples(case).into_iter().chain(unsampled_cpu(case)));
        }
        caveats.extend(
            [inexact_frames(case, findings), heavy_recording(recordings), truncated_stacks(case)].into_iter().flatten(),
        );
        caveats.extend(lost_events(case).into_iter().chain(events_off(recordings)));
        if findings.iter().all(|it| it.severity == Severity::Info) {
            caveats.extend(virtual_threads(case).or_else(|| no_thread_dump(case, recordings)));
        }
    } else if case.dumps.iter().any(|dumps| dumps.report.dumps.len() == 1) {
        let advice = "Take three, some seconds apart: `jheft dump threads` does.";
        caveats.push(Caveat::new("few-samples", "One thread dump shows one moment, which may not be typical", advice));
    }
    let notes = case.heaps.iter().flat_map(|heap| &heap.report.notes);
    caveats.extend(
        notes.map(|note| Caveat::new("incomplete-dump", note, "Take the dump again, with room for it on the disk.")),
    );
    caveats
}
