//! The Firefox Profiler's processed format.

use std::io::{self, Write};

use fxprof_processed_profile as firefox;
use fxprof_processed_profile::{
    CategoryColor, CpuDelta, FrameFlags, FrameInfo, SamplingInterval, Timestamp, WeightType,
};
use serde_json::json;

use super::Export;
use crate::unit::Unit;

pub(super) fn write(export: &Export, out: &mut dyn Write) -> io::Result<()> {
    let at = |index: usize| Timestamp::from_millis_since_reference(index as f64);
    let mut profile =
        firefox::Profile::new(export.title, std::time::UNIX_EPOCH.into(), SamplingInterval::from_millis(1));
    let process = profile.add_process(export.title, 1, at(0));
    let thread = profile.add_thread(process, 1, at(0), true);
    let weight_type = match export.profile.unit {
        Unit::Bytes => WeightType::Bytes,
        Unit::Nanoseconds => WeightType::TracingMs,
        Unit::Count(_) => WeightType::Samples,
    };
    profile.set_thread_samples_weight_type(thread, weight_type);
    profile.set_symbolicated(true);
    let application = profile.add_category("Application", CategoryColor::Orange);
    let library = profile.add_category("Library and native", CategoryColor::Blue);
    let frames = export.profile.frames().iter().map(|frame| {
        let category_pair = if frame.is_application() { application } else { library }.into();
        let frame = firefox::Frame::Label(profile.intern_string(&export.name(frame)));
        profile.intern_frame(thread, FrameInfo { frame, category_pair, flags: FrameFlags::empty() })
    });
    let frames: Vec<_> = frames.collect();
    let (mut path, mut weights) = (Vec::new(), Vec::new());
    for node in export.profile.tree() {
        path.truncate(node.depth as usize);
        path.push(profile.intern_stack(thread, path.last().copied(), frames[node.frame.index()]));
        if node.own > 0 {
            profile.add_sample(thread, at(weights.len()), path.last().copied(), CpuDelta::ZERO, 1);
            weights.push(if export.profile.unit == Unit::Nanoseconds {
                json!(node.own as f64 / 1e6)
            } else {
                json!(node.own)
            });
        }
    }
    // The library's weights are 32-bit whole numbers; the format's may be larger, and fractions of a millisecond.
    let json = serde_json::to_string(&profile)?;
    let (before, rest) = json.split_once(r#""weight":["#).expect("the samples have weights");
    let (_, after) = rest.split_once(']').expect("a list ends");
    write!(out, r#"{before}"weight":{}{after}"#, json!(weights))
}
