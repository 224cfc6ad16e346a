//! Views of the JVM itself: collector, compiler and safepoints.

use super::definition::*;
use crate::query::Aggregate::{Count, Difference, First, Last, Max, Mean, Min, Percentile, Sum};

const PHASES: &[Col] = &[key("name"), AVERAGE, P95, LONGEST, COUNT, TOTAL];

const fn pause(label: &'static str, rank: f64) -> Col {
    of(Percentile(rank), label, "duration")
}

const fn native_memory(field: &'static str) -> [Col; 5] {
    let kind = key("type").named("Memory Type");
    [
        kind,
        of(First, "First Observed", field),
        of(Mean, "Average", field),
        of(Last, "Last Observed", field),
        of(Max, "Maximum", field),
    ]
}

#[rustfmt::skip]
pub(super) const VIEWS: &[View] = &[
    view("blocked-by-system-gc", "Blocked by System.gc()",
        events(&["SystemGC invokedConcurrent=false"], &[key("startTime"), key("duration"), key("stackTrace")]).largest(1).limit(25)),
    view("class-modifications", "Class Modifications", events(&["RetransformClasses", "RedefineClasses"], &[
        key("duration").named("Time"), key("stackTrace.topApplicationFrame").named("Requested By"), TYPE.named("Operation"),
        key("classCount").named("Classes"),
    ]).largest(0)),
    view("compiler-configuration", "Compiler Configuration",
        form(&["CompilerConfiguration"], &[last("threadCount"), last("dynamicCompilerThreadCount"), last("tieredCompilation")])),
    view("compiler-phases", "Concurrent Compiler Phases", groups(&["CompilerPhase"], &[
        key("phaseLevel").named("Level"), key("phase").named("Phase"), AVERAGE, P95, LONGEST, COUNT, TOTAL,
    ]).largest(6)),
    view("compiler-statistics", "Compiler Statistics", form(&["CompilerStatistics"], &[
        last("compileCount"), last("peakTimeSpent"), last("totalTimeSpent"), last("bailoutCount"), last("osrCompileCount"),
        last("standardCompileCount"), last("osrBytesCompiled"), last("standardBytesCompiled"), last("nmethodsSize"), last("nmethodCodeSize"),
    ])),
    view("deoptimizations-by-reason", "Deoptimization by Reason", groups(&["Deoptimization"], &[key("reason"), COUNT]).largest(1)),
    view("deoptimizations-by-site", "Deoptimization by Site",
        groups(&["Deoptimization"], &[key("method"), key("lineNumber"), key("bci"), COUNT]).largest(3)),
    view("gc", "Garbage Collections", groups(&["GarbageCollection", "GCHeapSummary when=Before GC", "GCHeapSummary when=After GC"], &[
        of(Min, "Start", "startTime"), key("gcId").named("GC ID"), of(First, "Type", "name"), of(First, "Heap Before GC", "heapUsed").from(&[1]),
        of(Last, "Heap After GC", "heapUsed").from(&[2]), of(Max, "Longest Pause", "longestPause"),
    ])),
    view("gc-allocation-trigger", "GC Allocation Trigger", groups(&["AllocationRequiringGC"], &[
        key("stackTrace.topApplicationFrame").named("Trigger Method (Non-JDK)"), COUNT, of(Sum, "Total Requested", "size"),
    ]).largest(2)),
    view("gc-concurrent-phases", "Concurrent GC Phases", groups(&["GCPhaseConcurrent", "GCPhaseConcurrentLevel1"], PHASES).largest(5)),
    view("gc-configuration", "GC Configuration", form(&["GCConfiguration"], &[
        last("youngCollector").named("Young GC"), last("oldCollector").named("Old GC"), last("parallelGCThreads"), last("concurrentGCThreads"),
        last("usesDynamicGCThreads").named("Dynamic GC Threads"), last("isExplicitGCConcurrent"), last("isExplicitGCDisabled"),
        last("pauseTarget"), last("gcTimeRatio"),
    ])),
    view("gc-cpu-time", "GC CPU Time", form(&["GCCPUTime"], &[
        of(Sum, "GC User Time", "userTime"), of(Sum, "GC System Time", "systemTime"), of(Sum, "GC Wall Clock Time", "realTime"),
        of(Difference, "Total Time", "startTime"), count("GC Count"),
    ])),
    view("gc-parallel-phases", "Parallel GC Phases", groups(&["GCPhaseParallel"], PHASES).largest(5)),
    view("gc-pause-phases", "GC Pause Phases", groups(
        &["GCPhasePause", "GCPhasePauseLevel1", "GCPhasePauseLevel2", "GCPhasePauseLevel3", "GCPhasePauseLevel4"],
        &[TYPE.named("Type"), key("name"), AVERAGE, P95, LONGEST, COUNT, TOTAL],
    )),
    view("gc-pauses", "GC Pauses", form(&["GCPhasePause"], &[
        TOTAL.named("Total Pause Time"), count("Number of Pauses"), of(Min, "Minimum Pause Time", "duration"), pause("Median Pause Time", 50.0),
        AVERAGE.named("Average Pause Time"), pause("P90 Pause Time", 90.0), pause("P95 Pause Time", 95.0), pause("P99 Pause Time", 99.0),
        pause("P99.9% Pause Time", 99.9), LONGEST.named("Maximum Pause Time"),
    ])),
    view("gc-references", "GC References", groups(
        &["GCReferenceStatistics type=Soft*", "GCReferenceStatistics type=Weak*", "GCReferenceStatistics type=Phantom*", "GCReferenceStatistics type=Final*"],
        &[
            of(Min, "Time", "startTime"), key("gcId").named("GC ID"), of(Sum, "Soft Ref.", "count").from(&[0]), of(Sum, "Weak Ref.", "count").from(&[1]),
            of(Sum, "Phantom Ref.", "count").from(&[2]), of(Sum, "Final Ref.", "count").from(&[3]), of(Sum, "Total Count", "count"),
        ],
    )),
    view("heap-configuration", "Heap Configuration", form(&["GCHeapConfiguration"], &[
        last("initialSize"), last("minSize"), last("maxSize"), last("usesCompressedOops"), last("compressedOopsMode"),
    ])),
    view("jdk-agents", "JDK Agents", groups(&["JavaAgent", "NativeAgent"], &[
        key("initializationTime").named("Time"), last("initializationDuration").named("Initialization"), key("name").named("Name"),
        last("options").named("Options"),
    ])),
    view("jvm-information", "JVM Information", form(&["JVMInformation"], &[
        last("pid").named("PID"), last("jvmStartTime").named("VM Start"), last("jvmName").named("Name"), last("jvmVersion").named("Version"),
        last("jvmArguments").named("VM Arguments"), last("javaArguments").named("Program Arguments"),
    ])),
    view("longest-compilations", "Longest Compilations", events(&["Compilation"], &[
        key("startTime"), key("duration"), key("method"), key("compileLevel"), key("succeded|succeeded"),
    ]).largest(1).limit(25)),
    view("native-memory-committed", "Native Memory Committed", groups(&["NativeMemoryUsage"], &native_memory("committed")).largest(4)),
    view("native-memory-reserved", "Native Memory Reserved", groups(&["NativeMemoryUsage"], &native_memory("reserved")).largest(4)),
    view("safepoints", "Safepoints", groups(&["SafepointBegin", "SafepointEnd", "SafepointStateSynchronization"], &[
        key("safepointId").hidden(), of(First, "Start Time", "startTime"), of(Difference, "Duration", "startTime").from(&[0, 1]),
        of(Sum, "State Synchronization", "duration").from(&[2]), last("jniCriticalThreadCount"), last("totalThreadCount").from(&[0]),
    ])),
    view("tlabs", "Thread Local Allocation Buffers", form(&["ObjectAllocationInNewTLAB", "ObjectAllocationOutsideTLAB"], &[
        of(Count, "Inside TLAB Count", "tlabSize"), of(Min, "Inside TLAB Minimum Size", "tlabSize"), of(Mean, "Inside TLAB Average Size", "tlabSize"),
        of(Max, "Inside TLAB Maximum Size", "tlabSize"), of(Sum, "Inside TLAB Total Allocation", "tlabSize"), count("Outside TLAB Count").from(&[1]),
        of(Min, "Outside TLAB Minimum Size", "allocationSize").from(&[1]), of(Mean, "Outside TLAB Average Size", "allocationSize").from(&[1]),
        of(Max, "Outside TLAB Maximum Size", "allocationSize").from(&[1]), of(Sum, "Outside TLAB Total Allocation", "allocationSize").from(&[1]),
    ])),
    view("vm-operations", "VM Operations",
        groups(&["ExecuteVMOperation"], &[key("operation").named("VM Operation"), AVERAGE, LONGEST, COUNT, TOTAL]).largest(4)),
];
