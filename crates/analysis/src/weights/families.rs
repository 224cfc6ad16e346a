//! The one table that says which events make each profile, and what each event weighs.
//!
//! A family is one sampler's events. For each profile the best family comes first, and at any moment of a run only
//! the best one present counts: two samplers of the same thing are never added together.

use super::ProfileKind::{self, Alloc, Cpu, Exceptions, Io, Live, Lock, Native, Wall};
use Amount::{AtLeast, Field, One, Period};

pub(super) struct Family {
    pub kind: ProfileKind,
    pub writer: Writer,
    pub rows: &'static [Row],
    /// The first row's event must be present; without it the others give only part of the whole.
    pub needs_first: bool,
    pub note: Option<&'static str>,
}

/// async-profiler uses the JDK's event names with other meanings.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Writer {
    Jdk,
    Async,
    /// async-profiler, while it samples CPU time or a hardware event.
    AsyncCpu,
    /// async-profiler, while it samples wall-clock time.
    AsyncWall,
    /// async-profiler before version 4, for which `lock` is a threshold and not yet an interval.
    AsyncBefore4,
    Any,
}

pub(super) struct Row {
    pub event: &'static str,
    pub amount: Amount,
    /// A field with the number of events that this one stands for.
    pub times: Option<&'static str>,
    /// Those events follow each other, a period apart. This field, in later versions, has the time that they take.
    pub batch_length: Option<&'static str>,
    /// A field with the object's size, where HotSpot's heap sampler may have chosen it.
    pub object_size: Option<&'static str>,
    /// A field with the bytes moved, where the amount is time.
    pub bytes: Option<&'static str>,
    /// What the cost is about: the first of these fields that has a value.
    pub target: &'static [&'static str],
    pub only: Only,
}

#[derive(Clone, Copy)]
pub(super) enum Amount {
    One,
    Field(&'static str),
    /// The sampling period in force.
    Period(Interval),
    /// A sampler that fires once an interval's worth has built up stands for at least that much.
    AtLeast(&'static str, Interval),
}

/// A setting: the first of `names` that the recording has for `event`, where zero stands for `default`.
#[derive(Clone, Copy)]
pub(super) struct Interval {
    pub event: &'static str,
    pub names: &'static [&'static str],
    pub default: i64,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Only {
    All,
    /// A regular expression that the whole field matches.
    Matching(&'static str, &'static str),
    /// Beside a wall-clock sampler, CPU samples are those in the default state.
    CpuSamples,
    WallSamples,
    /// The JDK reports an `Error` three times.
    NoErrors,
}

pub(super) const EXECUTION: &str = "jdk.ExecutionSample";
pub(super) const CPU_TIME: &str = "jdk.CPUTimeSample";
pub(super) const ALLOCATION_SAMPLE: &str = "jdk.ObjectAllocationSample";
pub(super) const EXCEPTION: &str = "jdk.JavaExceptionThrow";
pub(super) const ERROR: &str = "jdk.JavaErrorThrow";
pub(super) const DATADOG_EXCEPTION: &str = "datadog.ExceptionSample";
pub(super) const MALLOC: &str = "profiler.Malloc";
/// async-profiler files its own settings under this type.
pub(super) const PROFILER_SETTINGS: &str = "jdk.ActiveRecording";
pub(super) const WALL_CLOCK: &str = "profiler.WallClockSample";
pub(super) const MONITOR: &str = "jdk.JavaMonitorEnter";
const PARK: &str = "jdk.ThreadPark";
pub(super) const NEW_TLAB: &str = "jdk.ObjectAllocationInNewTLAB";
pub(super) const MILLISECOND: i64 = 1_000_000;
/// The bytes between two samples of HotSpot's heap sampler, if async-profiler is given none.
pub(super) const HEAP_INTERVAL: i64 = 524_287;

const fn interval(event: &'static str, names: &'static [&'static str], default: i64) -> Interval {
    Interval { event, names, default }
}

const fn row(event: &'static str, amount: Amount, target: &'static [&'static str]) -> Row {
    Row { event, amount, times: None, batch_length: None, object_size: None, bytes: None, target, only: Only::All }
}

const fn io(event: &'static str, bytes: &'static str, target: &'static [&'static str]) -> Row {
    Row { bytes: Some(bytes), ..row(event, Field("duration"), target) }
}

const fn family(kind: ProfileKind, writer: Writer, rows: &'static [Row], note: &'static str) -> Family {
    Family { kind, writer, rows, needs_first: false, note: if note.is_empty() { None } else { Some(note) } }
}

const CLASS: &[&str] = &["objectClass"];
const HOST: &[&str] = &["host", "address"];
const JDK_SAMPLE: Row = row(EXECUTION, Period(interval(EXECUTION, &["period"], 20 * MILLISECOND)), &[]);
const JDK_NATIVE_SAMPLE: Row =
    row("jdk.NativeMethodSample", Period(interval("jdk.NativeMethodSample", &["period"], 20 * MILLISECOND)), &[]);
const WALL_PERIOD: Amount = Period(interval(EXECUTION, &["wall", "interval"], 50 * MILLISECOND));
const WALL_SAMPLE: Row = Row { only: Only::WallSamples, ..row(EXECUTION, WALL_PERIOD, &[]) };
const WALL_BATCH: Row =
    Row { times: Some("samples"), batch_length: Some("timeSpan"), ..row(WALL_CLOCK, WALL_PERIOD, &[]) };
const RUNNING: Only = Only::Matching("state", "STATE_RUNNABLE");
const IN_TLAB: Row = row(NEW_TLAB, Field("tlabSize"), CLASS);
const OUTSIDE_TLAB: Row = row("jdk.ObjectAllocationOutsideTLAB", Field("allocationSize"), CLASS);
/// Without a heap sampler, as on Java 8, async-profiler keeps one of the JVM's TLAB events for each interval.
const ALLOC_INTERVAL: Interval = interval(NEW_TLAB, &["alloc"], 0);
const SAMPLED_LOCK: Amount = AtLeast("duration", interval(MONITOR, &["lock"], 0));
const THROWN_ERROR: Row = row(ERROR, One, &["thrownClass"]);
/// A thread parked on a condition, a queue or a future waits for work, not for a lock.
pub(super) const LOCKS: Only = Only::Matching(
    "parkedClass",
    r"java\.util\.concurrent\.(locks\.(Reentrant(ReadWrite)?Lock\$\w*Sync|StampedLock)|Semaphore\$\w*Sync)",
);

const fn heap_sample(event: &'static str, amount: Amount) -> Row {
    Row { object_size: Some("allocationSize"), ..row(event, amount, CLASS) }
}

const fn locks(amount: Amount, parks: Only) -> [Row; 2] {
    [row(MONITOR, amount, &["monitorClass"]), Row { only: parks, ..row(PARK, amount, &["parkedClass"]) }]
}

const fn datadog(event: &'static str, amount: Amount, target: &'static [&'static str]) -> Row {
    Row { times: Some("weight"), ..row(event, amount, target) }
}

const fn datadog_sample(event: &'static str, default: i64) -> Row {
    datadog(event, Period(interval(event, &["interval"], default)), &[])
}

const SAMPLED_TIME: &str = "Times are an estimate: each sample stands for one period.";
const SAMPLED_BYTES: &str = "Bytes are an estimate: each sample stands for what was allocated since the one before.";
const SURVIVORS: &str = "A lower bound: only a sample of the surviving objects is tracked.";

#[rustfmt::skip]
pub(super) const FAMILIES: &[Family] = &[
    family(Cpu, Writer::Jdk, &[row(CPU_TIME, Field("samplingPeriod"), &[])], SAMPLED_TIME),
    family(Cpu, Writer::Any, &[datadog_sample("datadog.ExecutionSample", 10 * MILLISECOND)], SAMPLED_TIME),
    family(Cpu, Writer::AsyncCpu, &[
        Row { only: Only::CpuSamples, ..row(EXECUTION, Period(interval(EXECUTION, &["interval"], 10 * MILLISECOND)), &[]) },
    ], SAMPLED_TIME),
    family(Cpu, Writer::Jdk, &[JDK_SAMPLE],
        "Read the shares: the times are an estimate and no CPU total, since the JDK samples only a few threads at once, and only in Java code."),
    family(Cpu, Writer::AsyncWall, &[Row { only: RUNNING, ..WALL_SAMPLE }, Row { only: RUNNING, ..WALL_BATCH }],
        "An estimate from the wall-clock samples of running threads, which include time spent waiting for a core."),

    family(Wall, Writer::AsyncWall, &[WALL_BATCH, WALL_SAMPLE], SAMPLED_TIME),
    family(Wall, Writer::Any, &[datadog_sample("datadog.MethodSample", 50 * MILLISECOND)],
        "A lower bound: Datadog's agent samples only some threads in each period."),
    family(Wall, Writer::Jdk, &[JDK_SAMPLE, JDK_NATIVE_SAMPLE],
        "A lower bound: the JDK samples a few threads in Java or native code, and none that is blocked, parked or asleep."),

    Family { needs_first: true, ..family(Alloc, Writer::Jdk, &[IN_TLAB, OUTSIDE_TLAB], SAMPLED_BYTES) },
    family(Alloc, Writer::Async, &[
        heap_sample(NEW_TLAB, AtLeast("tlabSize", ALLOC_INTERVAL)),
        Row { amount: AtLeast("allocationSize", ALLOC_INTERVAL), ..OUTSIDE_TLAB },
    ], SAMPLED_BYTES),
    family(Alloc, Writer::Any, &[datadog("datadog.ObjectSample", Field("size"), CLASS)], SAMPLED_BYTES),
    family(Alloc, Writer::Any, &[row(ALLOCATION_SAMPLE, Field("weight"), CLASS)], SAMPLED_BYTES),
    family(Alloc, Writer::Jdk, &[OUTSIDE_TLAB], "A lower bound: only allocations outside a TLAB were recorded."),

    family(Live, Writer::Any, &[
        heap_sample("profiler.LiveObject", AtLeast("allocationSize", Interval { default: HEAP_INTERVAL, ..ALLOC_INTERVAL })),
    ], "An estimate, and a lower bound once async-profiler tracks its limit of 1,024 objects."),
    family(Live, Writer::Any, &[datadog("datadog.HeapLiveObject", Field("size"), CLASS)], "An estimate from a sample of the surviving objects."),
    family(Live, Writer::Any, &[row("jdk.OldObjectSample", Field("objectSize"), &["object.type"])], SURVIVORS),

    family(Lock, Writer::AsyncBefore4, &locks(Field("duration"), Only::All), ""),
    family(Lock, Writer::Async, &locks(SAMPLED_LOCK, Only::All), ""),
    family(Lock, Writer::Jdk, &locks(Field("duration"), LOCKS), ""),

    family(Io, Writer::Any, &[
        io("jdk.SocketRead", "bytesRead", HOST),
        io("jdk.SocketWrite", "bytesWritten", HOST),
        io("jdk.FileRead", "bytesRead", &["path"]),
        io("jdk.FileWrite", "bytesWritten", &["path"]),
        row("jdk.FileForce", Field("duration"), &["path"]),
    ], ""),

    Family { needs_first: true, ..family(Exceptions, Writer::Any, &[Row { only: Only::NoErrors, ..row(EXCEPTION, One, &["thrownClass"]) }, THROWN_ERROR], "") },
    family(Exceptions, Writer::Any, &[row(DATADOG_EXCEPTION, One, &["type"])], "An estimate: the agent's samples are scaled to its own count of each type."),
    family(Exceptions, Writer::Any, &[THROWN_ERROR], "A lower bound: only errors were recorded. jdk.JavaExceptionThrow#enabled=true records every throw."),

    family(Native, Writer::Any, &[row(MALLOC, AtLeast("size", interval(MALLOC, &["nativemem"], 0)), &[])], ""),
];

impl Family {
    pub fn events(&self) -> impl Iterator<Item = &'static str> {
        self.rows.iter().map(|row| row.event)
    }
}

/// Whether an event type's settings bear on some profile.
pub(crate) fn has_settings_for_profiles(event: &str) -> bool {
    event == PROFILER_SETTINGS || FAMILIES.iter().flat_map(Family::events).any(|known| known == event)
}

/// What to switch on for a profile that has no events.
pub(crate) fn how_to_record(kind: ProfileKind) -> &'static str {
    match kind {
        Cpu => {
            "jdk.ExecutionSample#enabled=true, jdk.CPUTimeSample#enabled=true on JDK 25, or async-profiler's event=cpu"
        }
        Wall => {
            "async-profiler's wall=20ms, or jdk.ExecutionSample#enabled=true and jdk.NativeMethodSample#enabled=true"
        }
        Alloc => {
            "jdk.ObjectAllocationSample#enabled=true; before JDK 16, jdk.ObjectAllocationInNewTLAB#enabled=true and \
             jdk.ObjectAllocationOutsideTLAB#enabled=true (settings=profile); or async-profiler's alloc"
        }
        Live => {
            "jdk.OldObjectSample#enabled=true with #stackTrace=true (settings=profile), or async-profiler's alloc,live"
        }
        Lock => "jdk.JavaMonitorEnter#threshold=1ms and jdk.ThreadPark#threshold=1ms, or async-profiler's lock",
        Io => "#enabled=true and #threshold=1ms on jdk.SocketRead, jdk.SocketWrite, jdk.FileRead and jdk.FileWrite",
        Exceptions => "jdk.JavaExceptionThrow#enabled=true",
        Native => "async-profiler's nativemem",
    }
}
