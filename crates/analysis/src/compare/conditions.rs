//! What differs between the sides besides the code.

use std::collections::BTreeSet;

use crate::findings::words::listed;
use crate::findings::{Caveat, caveats::debugger};
use crate::secrets::mask;

/// How one run was made, as far as its files say.
pub(super) struct Conditions {
    pub jvm: Option<String>,
    pub machine: Option<String>,
    pub options: Vec<String>,
    /// Those of the recorder that bear on a cost.
    pub settings: Vec<String>,
    pub has_debugger: bool,
}

/// The recorder's own options, which name another file in every run.
const RECORDING: [&str; 4] =
    ["-XX:StartFlightRecording", "-XX:FlightRecorderOptions", "-Xlog:jfr", "-XX:+FlightRecorder"];

pub(super) fn load_differs(how: String) -> Caveat {
    Caveat::new(
        "load-differs",
        format!("The load differs: {how}"),
        "Measure both sides with the same threads and the same rate of requests.",
    )
}

pub(super) fn warmth_differs(how: String) -> Caveat {
    Caveat::new(
        "warmth-differs",
        format!("The warmth differs: {how}"),
        "Warm both sides up alike, or leave the start out with --skip.",
    )
}

/// A comparison goes into a pull request, so a property or an agent shows its value only if that is a number or a switch.
fn shown(value: &str) -> String {
    let is_plain = |text: &str| matches!(text, "true" | "false") || text.len() < 8 && text.parse::<f64>().is_ok();
    match value
        .split_once('=')
        .filter(|(name, text)| name.starts_with('-') && !name.starts_with("-X") && !is_plain(text))
    {
        Some((name, _)) => format!("{name}=…"),
        None => value.to_owned(),
    }
}

pub(super) fn caveats(sides: &[Vec<Conditions>; 2]) -> Vec<Caveat> {
    let difference = |rule, subject: &str, values: &dyn Fn(&Conditions) -> Vec<String>| {
        let [before, after] = sides.each_ref().map(|runs| runs.iter().flat_map(values).collect::<BTreeSet<_>>());
        let only = [(&before, &after, "before"), (&after, &before, "after")]
            .map(|(own, other, side)| (listed(own.difference(other).map(|value| shown(value))), side));
        let parts: Vec<_> = only
            .iter()
            .filter(|(names, _)| !names.is_empty())
            .map(|(names, side)| format!("{names} only {side}"))
            .collect();
        let advice = "If that is not the change under test, make the sides alike.";
        (!parts.is_empty()).then(|| Caveat::new(rule, format!("{subject}: {}", parts.join("; ")), advice))
    };
    let options = |run: &Conditions| {
        let own =
            run.options.iter().filter(|option| !RECORDING.iter().any(|it| option.starts_with(it))).map(String::as_str);
        mask(&own.collect::<Vec<_>>().join(" "))
            .split_whitespace()
            .filter(|word| word.starts_with('-'))
            .map(str::to_owned)
            .collect()
    };
    let caveats = [
        sides.iter().flatten().any(|run| run.has_debugger).then(debugger),
        difference("jvm-differs", "The JVMs differ", &|run| run.jvm.iter().cloned().collect()),
        difference("flags-differ", "The JVM's options differ", &options),
        difference("settings-differ", "The recorder's settings differ", &|run| run.settings.clone()),
        difference("machine-differs", "The machines differ", &|run| run.machine.iter().cloned().collect()),
    ];
    caveats.into_iter().flatten().collect()
}
