//! Views of the machine, the container and the recording.

use super::definition::*;
use crate::query::Aggregate::{Difference, First, Last, Max, Mean, Min};
use crate::query::Column;

const fn setting(label: &'static str, source: &'static [usize]) -> Col {
    last("value").named(label).from(source)
}

#[rustfmt::skip]
pub(super) const VIEWS: &[View] = &[
    view("active-recordings", "Active Recordings", groups(&["ActiveRecording"], &[
        key("id").hidden(), last("recordingStart").named("Start"), last("recordingDuration").named("Duration"), last("name"), last("destination"),
        last("maxAge"), last("maxSize"),
    ])),
    view("active-settings", "Active Settings", groups(
        &[
            "ActiveSetting name=enabled", "ActiveSetting name=threshold", "ActiveSetting name=stackTrace", "ActiveSetting name=period",
            "ActiveSetting name=cutoff", "ActiveSetting name=throttle",
        ],
        &[
            key(Column::TYPE_WITH_ID).named("Event Type"), setting("Enabled", &[0]), setting("Threshold", &[1]), setting("Stack Trace", &[2]),
            setting("Period", &[3]), setting("Cutoff", &[4]), setting("Throttle", &[5]),
        ],
    )),
    view("container-configuration", "Container Configuration", form(&["ContainerConfiguration"], &[
        last("containerType"), last("cpuSlicePeriod"), last("cpuQuota"), last("cpuShares"), last("effectiveCpuCount"), last("memorySoftLimit"),
        last("memoryLimit"), last("swapMemoryLimit"), last("hostTotalMemory"),
    ])),
    view("container-cpu-throttling", "Container CPU Throttling",
        form(&["ContainerCPUThrottling"], &[last("cpuElapsedSlices"), last("cpuThrottledSlices"), last("cpuThrottledTime")])),
    view("container-cpu-usage", "Container CPU Usage", form(&["ContainerCPUUsage"], &[last("cpuTime"), last("cpuUserTime"), last("cpuSystemTime")])),
    view("container-io-usage", "Container I/O Usage", form(&["ContainerIOUsage"], &[last("serviceRequests"), last("dataTransferred")])),
    view("container-memory-usage", "Container Memory Usage",
        form(&["ContainerMemoryUsage"], &[last("memoryFailCount"), last("memoryUsage"), last("swapMemoryUsage")])),
    view("cpu-information", "CPU Information",
        form(&["CPUInformation"], &[last("cpu"), last("sockets"), last("cores"), last("hwThreads"), last("description")])),
    view("cpu-load", "CPU Load Statistics", form(&["CPULoad"], &[
        of(Min, "JVM User (Minimum)", "jvmUser"), of(Mean, "JVM User (Average)", "jvmUser"), of(Max, "JVM User (Maximum)", "jvmUser"),
        of(Min, "JVM System (Minimum)", "jvmSystem"), of(Mean, "JVM System (Average)", "jvmSystem"), of(Max, "JVM System (Maximum)", "jvmSystem"),
        of(Min, "Machine Total (Minimum)", "machineTotal"), of(Mean, "Machine Total (Average)", "machineTotal"),
        of(Max, "Machine Total (Maximum)", "machineTotal"),
    ])),
    view("cpu-load-samples", "CPU Load", events(&["CPULoad"], &[key("startTime"), key("jvmUser"), key("jvmSystem"), key("machineTotal")])),
    view("cpu-tsc", "CPU Time Stamp Counter", form(&["CPUTimeStampCounter"], &[
        last("fastTimeAutoEnabled"), last("fastTimeEnabled"), last("fastTimeFrequency"), last("osFrequency"),
    ])),
    view("environment-variables", "Environment Variables", groups(&["InitialEnvironmentVariable"], &[key("key"), last("value")])),
    view("events-by-count", "Event Types by Count", groups(&["*"], &[TYPE.named("Event Type"), COUNT]).largest(1)),
    view("events-by-name", "Event Types by Name", groups(&["*"], &[TYPE.named("Event Type"), COUNT])),
    view("jvm-flags", "Command Line Flags", groups(
        &[
            "IntFlag", "UnsignedIntFlag", "BooleanFlag", "LongFlag", "UnsignedLongFlag", "DoubleFlag", "StringFlag", "IntFlagChanged",
            "UnsignedIntFlagChanged", "BooleanFlagChanged", "LongFlagChanged", "UnsignedLongFlagChanged", "DoubleFlagChanged", "StringFlagChanged",
        ],
        &[key("name"), last("value|newValue").named("Value")],
    )),
    view("native-libraries", "Native Libraries", groups(&["NativeLibrary"], &[key("name"), last("baseAddress"), last("topAddress")])),
    view("native-library-failures", "Native Library Load/Unload Failures", events(
        &["NativeLibraryLoad success=false", "NativeLibraryUnload success=false"],
        &[TYPE.named("Operation"), key("name").named("Library"), key("errorMessage")],
    )),
    view("network-utilization", "Network Utilization", groups(&["NetworkUtilization"], &[
        key("networkInterface"), of(Mean, "Avg. Read Rate", "readRate"), of(Max, "Max. Read Rate", "readRate"),
        of(Mean, "Avg. Write Rate", "writeRate"), of(Max, "Max. Write Rate", "writeRate"),
    ])),
    view("recording", "Recording Information", form(&["*", "Shutdown"], &[
        count("Event Count").from(&[0]), of(First, "First Recorded Event", "startTime").from(&[0]), of(Last, "Last Recorded Event", "startTime").from(&[0]),
        of(Difference, "Length of Recorded Events", "startTime").from(&[0]), last("reason").named("Dump Reason").from(&[1]),
    ])),
    view("system-information", "System Information", form(&["CPUInformation", "PhysicalMemory", "OSInformation", "VirtualizationInformation"], &[
        last("totalSize").named("Total Physical Memory Size"), last("osVersion"), last("name").named("Virtualization"), last("cpu").named("CPU Type"),
        last("cores").named("Number of Cores"), last("hwThreads").named("Number of Hardware Threads"), last("sockets").named("Number of Sockets"),
        last("description").named("CPU Description"),
    ])),
    view("system-processes", "System Processes", groups(&["SystemProcess"], &[
        of(First, "First Observed", "startTime"), of(Last, "Last Observed", "startTime"), key("pid").named("PID"), of(First, "", "commandLine"),
    ])),
    view("system-properties", "System Properties at Startup", groups(&["InitialSystemProperty"], &[key("key"), last("value")])),
];
