//! What a reader must know before trusting a profile's figures.

use jheft_profile::{Frame, Profile, Unit, format_count, format_nanos};

use super::families::{CPU_TIME, EXECUTION, Family, MONITOR, NEW_TLAB, Writer};
use super::plan::Plan;
use super::{Events, ProfileKind, ProfileRequest, Weighed};
use crate::load::jvm_load;
use crate::quantity::parse_nanos;
use crate::query::Scope;

/// Adds the notes, and the facts behind them that other analyses need.
pub(super) fn write(scope: &Scope, plan: &Plan, request: &ProfileRequest, mut weighed: Weighed) -> Weighed {
    let is_counted = plan.unit == Unit::samples();
    let mut families: Vec<_> =
        plan.chunks.iter().filter(|chunk| !chunk.weighings.is_empty()).filter_map(|chunk| chunk.family).collect();
    families.dedup_by_key(|family| std::ptr::from_ref(*family));
    let mut notes: Vec<String> =
        families.iter().filter(|_| !is_counted).filter_map(|family| family.note).map(str::to_owned).collect();
    notes.extend(plan.notes.iter().cloned());
    let by_cpu_time = |family: &&Family| {
        family.kind == ProfileKind::Cpu
            && family.writer != Writer::AsyncWall
            && (family.writer, family.rows[0].event) != (Writer::Jdk, EXECUTION)
    };
    weighed.is_cpu_time = plan.unit == Unit::Nanoseconds && families.iter().all(by_cpu_time);
    match request.events {
        Events::Profile(ProfileKind::Lock | ProfileKind::Io) => {
            notes.extend(dropped_waits(scope, plan, &mut weighed.throttled))
        }
        Events::Profile(ProfileKind::Cpu) if families.iter().any(|family| family.rows[0].event == CPU_TIME) => {
            notes.extend(cpu_time_flaws(scope))
        }
        Events::Profile(ProfileKind::Cpu)
            if families.iter().any(|family| family.writer == Writer::Jdk && family.rows[0].event == EXECUTION) =>
        {
            weighed.cpu_total_nanos = cpu_time_by_load(scope);
            notes.extend(weighed.cpu_total_nanos.map(|nanos| {
                format!("By its load events, the whole JVM used {} of CPU time.", format_nanos(nanos as f64))
            }));
        }
        Events::Profile(ProfileKind::Alloc) if families.iter().any(|family| family.rows[0].event == NEW_TLAB) => {
            notes.extend(silent_refills(scope))
        }
        _ => {}
    }
    notes.extend(truncation(&weighed.profile));
    let mut seen = rustc_hash::FxHashSet::default();
    notes.retain(|note| seen.insert(note.clone()));
    Weighed { notes, ..weighed }
}

fn dropped_waits(scope: &Scope, plan: &Plan, throttled: &mut Vec<&'static str>) -> Vec<String> {
    let (mut threshold, mut throttle, mut is_known) = (0, None, false);
    for (index, chunk) in plan.chunks.iter().enumerate() {
        let (settings, header) = (plan.settings.of_run(scope.run_of(index)), scope.recordings.chunk(index).header);
        let middle = header.start_nanos.midpoint(header.end_nanos());
        let Some(family) = chunk.family else { continue };
        for event in family.events() {
            let setting = |name| settings.at(event, name, middle);
            let limit = match family.writer {
                Writer::Async => Some(0),
                Writer::AsyncBefore4 => settings.at(MONITOR, "lock", middle).and_then(|nanos| nanos.parse().ok()),
                _ => {
                    let is_used = chunk.weighings.iter().any(|weighing| weighing.event == event);
                    let rate = setting("throttle").filter(|&rate| is_used && rate != "off");
                    throttle = throttle.or(rate.map(|rate| (event, rate)));
                    setting("threshold").and_then(parse_nanos)
                }
            };
            is_known |= limit.is_some();
            threshold = threshold.max(limit.filter(|_| setting("enabled") != Some("false")).unwrap_or(0));
        }
    }
    throttled.extend(throttle.map(|(event, _)| event));
    let notes = [
        (threshold > 0).then(|| format!("A lower bound: waits under {} were not recorded.", format_nanos(threshold as f64))),
        throttle.map(|(event, rate)| format!("A lower bound: the JDK kept at most {rate} of these events, long or short. {event}#throttle=off keeps all.")),
        (!is_known).then(|| "Perhaps a lower bound: the recording does not say which waits were too short to record.".to_owned()),
    ];
    notes.into_iter().flatten().collect()
}

/// With this flag, which Java 8 has on except under G1, code from C1 takes new TLABs without any event.
fn silent_refills(scope: &Scope) -> Option<String> {
    let mut is_on = false;
    for (_, run) in scope.recordings.runs().all.iter().enumerate().filter(|(index, _)| scope.has_run(*index)) {
        scope.recordings.chunk(run.chunks[0]).reader().each_named("jdk.BooleanFlag", |flag| {
            is_on |= flag.get("value").is_true() && flag.get("name").text().as_deref() == Some("FastTLABRefill")
        });
    }
    let note = "A lower bound: this JVM reports no allocation in code from its C1 compiler. -XX:-FastTLABRefill restores those events.";
    is_on.then(|| note.to_owned())
}

fn cpu_time_flaws(scope: &Scope) -> Vec<String> {
    let by_chunk = scope.recordings.map_chunks(|_, chunk| {
        let (reader, mut counts) = (chunk.reader(), [0; 3]);
        reader.each_named("jdk.CPUTimeSamplesLost", |event| {
            counts[0] += i128::from(event.get("lostSamples").integer().unwrap_or(0))
        });
        reader.each_named(CPU_TIME, |event| {
            counts[1] += i128::from(event.get("failed").is_true());
            counts[2] += i128::from(event.get("biased").is_true());
        });
        counts
    });
    let flaws = [
        "were lost, which makes the times a lower bound",
        "have no stack",
        "were taken at a safepoint, and may be biased",
    ];
    let counts =
        flaws.iter().enumerate().map(|(index, flaw)| (by_chunk.iter().map(|counts| counts[index]).sum(), flaw));
    counts
        .filter(|(count, _)| *count > 0)
        .map(|(count, flaw)| format!("Of the whole recording, {} samples {flaw}.", format_count(count)))
        .collect()
}

/// The mean load of each stretch, times its cores and its length.
fn cpu_time_by_load(scope: &Scope) -> Option<u64> {
    let by_chunk = scope.recordings.map_chunks(|_, chunk| {
        let (reader, mut loads) = (chunk.reader(), Vec::new());
        reader.each_named("jdk.CPULoad", |event| {
            let load = jvm_load(|field| event.get(field).number());
            loads.extend(event.get("startTime").integer().zip(load));
        });
        (reader.first_named("jdk.CPUInformation").and_then(|event| event.get("hwThreads").number()), loads)
    });
    let mut total = None;
    for (index, run) in scope.recordings.runs().all.iter().enumerate().filter(|(index, _)| scope.has_run(*index)) {
        let cores = run.chunks.iter().find_map(|&chunk| by_chunk[chunk].0)?;
        for stretch in &run.stretches {
            let span = scope.clip(index, &stretch.span);
            let loads =
                stretch.chunks.iter().flat_map(|&chunk| &by_chunk[chunk].1).filter(|(time, _)| span.contains(time));
            let (sum, count) = loads.fold((0.0, 0.0), |(sum, count), (_, load)| (sum + load, count + 1.0));
            if count > 0.0 {
                *total.get_or_insert(0.0) += sum / count * cores * span.end.saturating_sub(span.start) as f64;
            }
        }
    }
    total.map(|nanos: f64| nanos as u64)
}

fn truncation(profile: &Profile) -> Option<String> {
    let share = profile.share_under(&Frame::truncated());
    (share >= 0.01).then(|| {
        format!(
            "{:.0}% is in stacks that lost their roots; -XX:FlightRecorderOptions=stackdepth=1024 keeps them.",
            share * 100.0
        )
    })
}
