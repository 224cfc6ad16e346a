//! What a `jdk.CPULoad` event says.

/// The JVM's share of the whole machine, from the event's fields by name.
pub(crate) fn jvm_load(field: impl Fn(&str) -> Option<f64>) -> Option<f64> {
    // The first reading has none before it to differ from.
    if field("machineTotal") == Some(0.0) { None } else { Some(field("jvmUser")? + field("jvmSystem")?) }
}
