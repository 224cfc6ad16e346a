//! speedscope's own JSON, as one sampled profile.

use std::io::{self, Write};

use serde_json::json;

use super::Export;
use crate::unit::Unit;

pub(super) fn write(export: &Export, out: &mut dyn Write) -> io::Result<()> {
    let profile = export.profile;
    let frames: Vec<_> = profile.frames().iter().map(|frame| json!({ "name": export.name(frame) })).collect();
    let (name, unit) = match &profile.unit {
        Unit::Count(noun) => (json!(format!("{} ({noun})", export.title)), "none"),
        unit => (json!(export.title), unit.name()),
    };
    let weights: Vec<_> = profile.stacks().map(|(_, weight)| weight.amount).collect();
    let samples: Vec<&[u32]> = profile.stacks().map(|(stack, _)| bytemuck::cast_slice(stack)).collect();
    write!(
        out,
        r#"{{"$schema":"https://www.speedscope.app/file-format-schema.json","exporter":"jheft","name":{name},"shared":{{"frames":{}}},"profiles":[{{"type":"sampled","name":{name},"unit":"{unit}","startValue":0,"endValue":{},"weights":{},"samples":{}}}]}}"#,
        json!(frames),
        profile.total().amount,
        serde_json::to_string(&weights)?,
        serde_json::to_string(&samples)?,
    )
}
