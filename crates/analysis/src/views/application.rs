//! Views of the program. Where the JDK's view counts events and a true weight exists, these use the weight.

use super::definition::*;
use crate::query::Aggregate::{Difference, Distinct, First, Percentile, Set, Sum};
use crate::weights::ProfileKind::{Alloc, Cpu, Exceptions, Wall};

/// The JDK's views see only monitors.
const LOCK_WAITS: &[&str] = &["JavaMonitorEnter", super::LOCK_PARKS];
const LOCK_CLASS: Col = key("monitorClass|parkedClass").named("Lock Class");
const P90: Col = of(Percentile(90.0), "P90", "duration");

const fn transfers(by: &'static str, calls: &'static str, label: &'static str, bytes: &'static str) -> [Col; 4] {
    [key(by), count(calls), of(Sum, label, bytes), TOTAL.named("Total Time")]
}

const fn survivors(by: Col) -> [Col; 5] {
    [
        last("allocationTime").named("Alloc. Time"),
        by,
        last("objectAge"),
        last("lastKnownHeapUsage").named("Heap Usage"),
        count("Samples"),
    ]
}

#[rustfmt::skip]
pub(super) const VIEWS: &[View] = &[
    weighed("allocation-by-class", "Allocation by Class", Alloc, Key::Target, "Object Type"),
    weighed("allocation-by-site", "Allocation by Site", Alloc, Key::Method, "Method"),
    weighed("allocation-by-thread", "Allocation by Thread", Alloc, Key::Thread, "Thread"),
    view("class-loaders", "Class Loaders", groups(&["ClassLoaderStatistics"], &[
        key("classLoader"), key("classLoaderData").hidden(), last("hiddenClassCount"), last("classCount"),
    ]).largest(3)),
    view("contention-by-address", "Contention by Monitor Address", groups(LOCK_WAITS, &[
        key("address").named("Monitor Address"), LOCK_CLASS, of(Distinct, "Threads", "eventThread"), LONGEST, TOTAL,
    ]).largest(4)),
    view("contention-by-class", "Contention by Lock Class", groups(LOCK_WAITS, &[LOCK_CLASS, COUNT, AVERAGE, P90, LONGEST, TOTAL]).largest(5)),
    view("contention-by-site", "Contention by Site", groups(LOCK_WAITS, &[
        key("stackTrace.siteFrame").named("Site"), COUNT, AVERAGE, LONGEST, TOTAL,
    ]).largest(4)),
    view("contention-by-thread", "Contention by Thread",
        groups(LOCK_WAITS, &[key("eventThread").named("Thread"), COUNT, AVERAGE, P90, LONGEST, TOTAL]).largest(5)),
    sampled("cpu-time-hot-methods", "Java Methods that Execute the Most from CPU Time Sampler", Cpu, "jdk.CPUTimeSample"),
    view("cpu-time-statistics", "CPU Time Sample Statistics", form(
        &["CPUTimeSample failed=false", "CPUTimeSample failed=true", "CPUTimeSample biased=true", "CPUTimeSamplesLost"],
        &[
            count("Successful Samples").from(&[0]), count("Failed Samples").from(&[1]), count("Biased Samples").from(&[2]),
            count("Total Samples").from(&[0, 1]), of(Sum, "Lost Samples", "lostSamples"),
        ],
    )),
    view("deprecated-methods-for-removal", "Deprecated Methods for Removal", groups(&["DeprecatedInvocation forRemoval=true"], &[
        key("method").named("Deprecated Method"), of(Set, "Called from Class", "stackTrace.topFrame.method.type"),
    ])),
    weighed("exception-by-message", "Exceptions by Message", Exceptions, Key::Field("message"), "Message"),
    weighed("exception-by-site", "Exceptions by Site", Exceptions, Key::Site, "Method"),
    weighed("exception-by-type", "Exceptions by Type", Exceptions, Key::Target, "Class"),
    // The JVM's counter takes each error twice.
    view("exception-count", "Exception Statistics", form(&["ExceptionStatistics", "JavaErrorThrow"], &[
        of(Difference, "Exceptions Thrown", "throwables").less_next(), count("").from(&[1]).hidden(),
    ]).between_first()),
    view("file-reads-by-path", "File Reads by Path", groups(&["FileRead"], &transfers("path", "Reads", "Total Read", "bytesRead")).largest(2)),
    view("file-writes-by-path", "File Writes by Path", groups(&["FileWrite"], &transfers("path", "Writes", "Total Written", "bytesWritten")).largest(2)),
    view("finalizers", "Finalizers",
        groups(&["FinalizerStatistics"], &[key("finalizableClass"), last("objects"), last("totalFinalizersRun")]).largest(1).latest()),
    weighed("hot-methods", "Java Methods that Execute the Most", Cpu, Key::Method, "Method"),
    view("latencies-by-type", "Latencies by Type", groups(
        &["JavaMonitorWait", "JavaMonitorEnter", "ThreadPark", "ThreadSleep", "SocketRead", "SocketWrite", "FileRead", "FileWrite"],
        &[TYPE.named("Event Type"), COUNT, AVERAGE, of(Percentile(99.0), "P99", "duration"), LONGEST, TOTAL],
    ).largest(5)),
    view("longest-class-loading", "Longest Class Loading", events(&["ClassLoad"], &[
        key("startTime").named("Time"), key("loadedClass"), key("duration").named("Load Time"),
    ]).largest(2).limit(25)),
    view("memory-leaks-by-class", "Memory Leak Candidates by Class",
        groups(&["OldObjectSample"], &survivors(key("object.type").named("Object Class"))).smallest(0).latest()),
    view("memory-leaks-by-site", "Memory Leak Candidates by Site",
        groups(&["OldObjectSample"], &survivors(key("stackTrace.topApplicationFrame").named("Application Method"))).smallest(0).latest()),
    view("method-calls", "Method Calls", groups(&["MethodTrace"], &[
        key("method").named("Traced Method"), key("stackTrace.topFrame").named("Caller"), count("Invocations"), TOTAL,
    ]).largest(2)),
    view("method-timing", "Method Timing", groups(&["MethodTiming"], &[
        key("method").named("Timed Method"), last("invocations"), last("minimum"), last("average"), last("maximum"),
    ]).largest(3).latest()),
    view("modules", "Modules", groups(&["ModuleRequire"], &[key("source.name").named("Module Name")])),
    view("monitor-inflation", "Monitor Inflation",
        groups(&["JavaMonitorInflate"], &[key("stackTrace"), key("monitorClass"), COUNT, TOTAL]).largest(3)),
    sampled("native-methods", "Waiting or Executing Native Methods", Wall, "jdk.NativeMethodSample"),
    view("object-statistics", "Objects Occupying More than 1%", groups(&["ObjectCountAfterGC", "ObjectCount"], &[
        key("objectClass").named("Class"), last("count"), last("totalSize").named("Heap Space"), of(Difference, "Increase", "totalSize"),
    ]).largest(2).latest()),
    view("pinned-threads", "Pinned Virtual Threads", groups(&["VirtualThreadPinned"], &[
        key("stackTrace.topApplicationFrame").named("Method"), count("Pinned Count"), LONGEST.named("Longest Pinning"), TOTAL.named("Total Time Pinned"),
    ]).largest(3)),
    view("socket-reads-by-host", "Socket Reads by Host", groups(&["SocketRead"], &transfers("host", "Reads", "Total Read", "bytesRead")).largest(2)),
    view("socket-writes-by-host", "Socket Writes by Host",
        groups(&["SocketWrite"], &transfers("host", "Writes", "Total Written", "bytesWritten")).largest(2)),
    view("thread-allocation", "Thread Allocation Statistics", groups(&["ThreadAllocationStatistics"], &[
        key("thread"), last("allocated"), last("allocated").named("Percentage").share(), of(Difference, "While Recording", "allocated"),
    ]).largest(1)),
    view("thread-count", "Java Thread Statistics", events(&["JavaThreadStatistics"], &[
        key("startTime"), key("activeCount"), key("daemonCount"), key("accumulatedCount"), key("peakCount"),
    ])),
    view("thread-cpu-load", "Thread CPU Load",
        groups(&["ThreadCPULoad"], &[key("eventThread").named("Thread"), last("system").named("System"), last("user").named("User")]).largest(2)),
    view("thread-start", "Platform Thread Start by Method", groups(&["ThreadStart", "ThreadEnd"], &[
        of(First, "", "startTime").from(&[0]), of(First, "", "stackTrace").from(&[0]), key("thread").named("Thread"), of(Difference, "Duration", "startTime"),
    ]).largest(3)),
];
