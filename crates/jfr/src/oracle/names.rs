//! What the JVM's events, constants and fields are called today.

/// Pairs of a field's old name and today's.
pub type Renames = &'static [(&'static str, &'static str)];

const CLASS: Renames = &[("class", "objectClass")];
const CHANGED: Renames = &[("old_value", "oldValue"), ("new_value", "newValue")];
const COMPILE: Renames = &[("compileID", "compileId"), ("failure", "failureMessage")];
const THREAD: Renames = &[("javalangthread", "thread"), ("javaThread", "thread")];
const MONITOR: Renames = &[("klass", "monitorClass"), ("class", "monitorClass"), ("owner", "previousOwner")];
const READ: Renames = &[("bytes", "bytesRead")];
const WRITE: Renames = &[("bytes", "bytesWritten")];

/// An event's path, its name without `jdk.`, and its fields. Some of the old spellings are JRockit's.
#[rustfmt::skip]
const EVENTS: &[(&str, &str, Renames)] = &[
    ("java/error_throw", "JavaErrorThrow", &[]),
    ("java/exception_throw", "JavaExceptionThrow", &[("class", "thrownClass")]),
    ("java/file_read", "FileRead", READ),
    ("java/file_write", "FileWrite", WRITE),
    ("java/monitor_enter", "JavaMonitorEnter", MONITOR),
    ("java/monitor_wait", "JavaMonitorWait", MONITOR),
    ("java/object_alloc_in_new_TLAB", "ObjectAllocationInNewTLAB", CLASS),
    ("java/object_alloc_outside_TLAB", "ObjectAllocationOutsideTLAB", CLASS),
    ("java/socket_read", "SocketRead", READ),
    ("java/socket_write", "SocketWrite", WRITE),
    ("java/statistics/class_loading", "ClassLoadingStatistics", &[]),
    ("java/statistics/exceptions", "ExceptionStatistics", &[("count", "throwables")]),
    ("java/statistics/thread_allocation", "ThreadAllocationStatistics", &[]),
    ("java/statistics/threads", "JavaThreadStatistics", &[]),
    ("java/statistics/throwables", "ExceptionStatistics", &[]),
    ("java/thread_end", "ThreadEnd", THREAD),
    ("java/thread_park", "ThreadPark", &[("klass", "parkedClass"), ("class", "parkedClass")]),
    ("java/thread_sleep", "ThreadSleep", &[]),
    ("java/thread_start", "ThreadStart", THREAD),
    ("os/cpu_load", "CPULoad", &[("user", "jvmUser"), ("system", "jvmSystem"), ("total", "machineTotal")]),
    ("os/environment", "InitialEnvironmentVariable", &[]),
    ("os/information", "OSInformation", &[]),
    ("os/initial_environment_variable", "InitialEnvironmentVariable", &[]),
    ("os/memory/physical_memory", "PhysicalMemory", &[]),
    ("os/physical_memory", "PhysicalMemory", &[("total", "totalSize"), ("used", "usedSize")]),
    ("os/processes", "SystemProcess", &[]),
    ("os/processor/context_switch_rate", "ThreadContextSwitchRate", &[]),
    ("os/processor/cpu_information", "CPUInformation", &[]),
    ("os/processor/cpu_load", "CPULoad", &[]),
    ("os/processor/cpu_tsc", "CPUTimeStampCounter", &[]),
    ("os/system_process", "SystemProcess", &[]),
    ("recordings/recording", "ActiveRecording", &[("startTime", "recordingStart"), ("duration", "recordingDuration")]),
    ("recordings/recording_setting", "ActiveSetting", &[]),
    ("vm/class/load", "ClassLoad", &[("class", "loadedClass"), ("loader", "definingClassLoader")]),
    ("vm/class/unload", "ClassUnload", &[]),
    ("vm/code_cache/config", "CodeCacheConfiguration", &[]),
    ("vm/code_cache/full", "CodeCacheFull", &[]),
    ("vm/code_cache/stats", "CodeCacheStatistics", &[]),
    ("vm/code_sweeper/config", "CodeSweeperConfiguration", &[]),
    ("vm/code_sweeper/stats", "CodeSweeperStatistics", &[]),
    ("vm/code_sweeper/sweep", "SweepCodeCache", &[("sweepIndex", "sweepId")]),
    ("vm/compiler/compilation", "Compilation", COMPILE),
    ("vm/compiler/config", "CompilerConfiguration", &[]),
    ("vm/compiler/failure", "CompilationFailure", COMPILE),
    ("vm/compiler/phase", "CompilerPhase", COMPILE),
    ("vm/compiler/stats", "CompilerStatistics", &[]),
    ("vm/flag/boolean", "BooleanFlag", &[]),
    ("vm/flag/boolean_changed", "BooleanFlagChanged", CHANGED),
    ("vm/flag/double", "DoubleFlag", &[]),
    ("vm/flag/double_changed", "DoubleFlagChanged", CHANGED),
    ("vm/flag/long", "LongFlag", &[]),
    ("vm/flag/long_changed", "LongFlagChanged", CHANGED),
    ("vm/flag/string", "StringFlag", &[]),
    ("vm/flag/string_changed", "StringFlagChanged", CHANGED),
    ("vm/flag/ulong", "UnsignedLongFlag", &[]),
    ("vm/flag/ulong_changed", "UnsignedLongFlagChanged", CHANGED),
    ("vm/gc/collector/g1_garbage_collection", "G1GarbageCollection", &[]),
    ("vm/gc/collector/garbage_collection", "GarbageCollection", &[]),
    ("vm/gc/collector/old_garbage_collection", "OldGarbageCollection", &[]),
    ("vm/gc/collector/parold_garbage_collection", "ParallelOldGarbageCollection", &[]),
    ("vm/gc/collector/young_garbage_collection", "YoungGarbageCollection", &[]),
    ("vm/gc/configuration/gc", "GCConfiguration", &[]),
    ("vm/gc/configuration/heap", "GCHeapConfiguration", &[]),
    ("vm/gc/configuration/survivor", "GCSurvivorConfiguration", &[]),
    ("vm/gc/configuration/tlab", "GCTLABConfiguration", &[]),
    ("vm/gc/configuration/young_generation", "YoungGenerationConfiguration", &[]),
    ("vm/gc/detailed/allocation_requiring_gc", "AllocationRequiringGC", &[]),
    ("vm/gc/detailed/concurrent_mode_failure", "ConcurrentModeFailure", &[]),
    ("vm/gc/detailed/evacuation_failed", "EvacuationFailed", &[("data", "evacuationFailed")]),
    ("vm/gc/detailed/evacuation_info", "EvacuationInformation", &[
        ("allocRegionsUsedBefore", "allocationRegionsUsedBefore"),
        ("allocRegionsUsedAfter", "allocationRegionsUsedAfter"),
    ]),
    ("vm/gc/detailed/object_count", "ObjectCount", CLASS),
    ("vm/gc/detailed/object_count_after_gc", "ObjectCountAfterGC", CLASS),
    ("vm/gc/detailed/promotion_failed", "PromotionFailed", &[("data", "promotionFailed")]),
    ("vm/gc/garbage_collection", "GarbageCollection", &[("type", "name")]),
    ("vm/gc/heap/metaspace_summary", "MetaspaceSummary", &[]),
    ("vm/gc/heap/ps_summary", "PSHeapSummary", &[]),
    ("vm/gc/heap/summary", "GCHeapSummary", &[]),
    ("vm/gc/metaspace/allocation_failure", "MetaspaceAllocationFailure", &[]),
    ("vm/gc/metaspace/chunk_free_list_summary", "MetaspaceChunkFreeListSummary", &[]),
    ("vm/gc/metaspace/gc_threshold", "MetaspaceGCThreshold", &[]),
    ("vm/gc/metaspace/out_of_memory", "MetaspaceOOM", &[]),
    ("vm/gc/oc/old_collection", "OldGarbageCollection", &[]),
    ("vm/gc/phases/concurrent", "GCPhaseConcurrent", &[]),
    ("vm/gc/phases/pause", "GCPhasePause", &[]),
    ("vm/gc/phases/pause_level_1", "GCPhasePauseLevel1", &[]),
    ("vm/gc/phases/pause_level_2", "GCPhasePauseLevel2", &[]),
    ("vm/gc/phases/pause_level_3", "GCPhasePauseLevel3", &[]),
    ("vm/gc/phases/stopped", "GCPhasePause", &[]),
    ("vm/gc/phases_sublevels/level_1/concurrent", "GCPhaseConcurrentLevel1", &[]),
    ("vm/gc/phases_sublevels/level_1/stopped", "GCPhasePauseLevel1", &[]),
    ("vm/gc/phases_sublevels/level_2/concurrent", "GCPhaseConcurrentLevel2", &[]),
    ("vm/gc/phases_sublevels/level_2/stopped", "GCPhasePauseLevel2", &[]),
    ("vm/gc/phases_sublevels/level_3/stopped", "GCPhasePauseLevel3", &[]),
    ("vm/gc/phases_sublevels/level_4/stopped", "GCPhasePauseLevel4", &[]),
    ("vm/gc/reference/statistics", "GCReferenceStatistics", &[]),
    ("vm/gc/yc/young_collection", "YoungGarbageCollection", &[]),
    ("vm/info", "JVMInformation", &[]),
    ("vm/initial_system_property", "InitialSystemProperty", &[]),
    ("vm/prof/execution_sample", "ExecutionSample", &[("thread", "sampledThread"), ("stacktrace", "stackTrace")]),
    ("vm/prof/execution_sampling_info", "ExecutionSampling", &[]),
    ("vm/runtime/execute_vm_operation", "ExecuteVMOperation", &[]),
    ("vm/runtime/thread_dump", "ThreadDump", &[]),
];

/// Constants and structures that are not just `jdk.types.` and their old name. A structure's is that of its first use.
const TYPES: &[(&str, &str, Renames)] = &[
    ("Class", "java.lang.Class", &[("loaderClass", "classLoader")]),
    ("Method", "jdk.types.Method", &[("class", "type"), ("signature", "descriptor")]),
    ("UTFConstant", "jdk.types.Symbol", &[("utf8", "string")]),
    ("FrameType", "jdk.types.FrameType", &[("desc", "description")]),
    ("NARROW_OOP_MODE", "jdk.types.NarrowOopMode", &[]),
    ("frames", "jdk.types.StackFrame", &[("line", "lineNumber"), ("bci", "bytecodeIndex")]),
    ("heapSpace", "jdk.types.VirtualSpace", &[]),
    ("metaspace", "jdk.types.MetaspaceSizes", &[("capacity", "committed")]),
];

/// The ends of the addresses of ids that relate events.
const RELATIONS: [(&str, &str); 4] = [
    ("/gc/id", "GcId"),
    ("/compiler/id", "CompileId"),
    ("/code_sweeper/id", "SweepId"),
    ("/monitor/address", "JavaMonitorAddress"),
];

/// By the start of a path, from the outermost.
const CATEGORIES: [(&str, &str); 7] = [
    ("java/", "Java Application"),
    ("os/", "Operating System"),
    ("recordings/", "Flight Recorder"),
    ("vm/", "Java Virtual Machine"),
    ("vm/gc/", "GC"),
    ("vm/compiler/", "Compiler"),
    ("vm/flag/", "Flag"),
];

/// An event with no successor, or a program's own, is named after its address.
pub fn event(producer: &str, path: &str) -> (String, Renames) {
    let is_jvms =
        ["http://www.oracle.com/hotspot/", "http://www.oracle.com/jrockit/"].iter().any(|it| producer.starts_with(it));
    match EVENTS.iter().find(|(old, ..)| is_jvms && *old == path) {
        Some((_, name, renames)) => (format!("jdk.{name}"), renames),
        None => (format!("{}.{}", package(producer), class(path)), &[]),
    }
}

pub fn ty(old: &str) -> (String, Renames) {
    let known = TYPES.iter().find(|(name, ..)| *name == old);
    known.map_or_else(
        || (format!("jdk.types.{}", class(old)), &[][..]),
        |(_, name, renames)| (name.to_string(), renames),
    )
}

pub fn field(renames: Renames, old: &str) -> &str {
    renames.iter().find(|(name, _)| *name == old).map_or(old, |(_, name)| name)
}

pub fn relation(address: &str) -> String {
    let known = RELATIONS.iter().find(|(ending, _)| address.ends_with(ending));
    known.map_or_else(|| format!("jdk.types.{}", class(address)), |(_, name)| format!("jdk.types.{name}"))
}

pub fn categories(path: &str) -> Vec<&str> {
    let known: Vec<_> = CATEGORIES.iter().filter(|(start, _)| path.starts_with(start)).map(|(_, name)| *name).collect();
    if known.is_empty() { path.rsplit_once('/').iter().flat_map(|it| it.0.split('/')).collect() } else { known }
}

fn words(address: &str) -> impl Iterator<Item = &str> {
    let address = address.split_once("://").map_or(address, |(_, rest)| rest.trim_start_matches("www."));
    address.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// `http://www.example.com/shop/` as `example.com.shop`.
fn package(address: &str) -> String {
    words(address).collect::<Vec<_>>().join(".")
}

/// `heap/class` as `HeapClass`, since the JDK's reader refuses a name with a keyword in it.
fn class(path: &str) -> String {
    let letters = words(path).flat_map(str::char_indices);
    letters.map(|(at, letter)| if at == 0 { letter.to_ascii_uppercase() } else { letter }).collect()
}
