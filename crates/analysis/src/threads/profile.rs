//! Thread dumps as a profile.

use jheft_profile::{Frame, FrameKind, ProfileBuilder, Unit, Weight};
use jheft_threaddump::{State, Thread};
use rustc_hash::FxHashMap;

use super::ThreadDumps;
use crate::error::Error;
use crate::names;
use crate::query::Pattern;
use crate::weights::{Events, ProfileKind, ProfileRequest, Weighed};

impl ThreadDumps {
    /// Each thread in each dump is one wall-clock sample.
    pub fn profile(&self, request: &ProfileRequest) -> Result<Weighed, Error> {
        let ProfileRequest { filter, shape, states, .. } = request;
        let has_event_filter = filter.from.or(filter.to).is_some()
            || !filter.conditions.is_empty()
            || filter.during.is_some()
            || filter.run.is_some();
        if request.events != Events::Profile(ProfileKind::Wall) || has_event_filter {
            return Err(Error::Invalid(
                "thread dumps give only -p wall, with filters on threads, states and frames".into(),
            ));
        }
        let matches = |patterns: &[Pattern], name: &str| patterns.iter().any(|pattern| pattern.matches(name));
        let is_in = |thread: &Thread, state: &String| {
            thread.state.name().eq_ignore_ascii_case(state) || state == "sleeping" && thread.state != State::Runnable
        };
        let mut counts: FxHashMap<_, u64> = FxHashMap::default();
        for thread in self.dumps.all.iter().flat_map(|dump| &dump.threads) {
            if filter.takes_thread(Some(&thread.name))
                && (states.is_empty() || states.iter().any(|it| is_in(thread, it)))
            {
                *counts.entry((thread.stack, shape.threads.then_some(&thread.name))).or_default() += 1;
            }
        }
        let builder = ProfileBuilder::default();
        let mut batch = builder.batch();
        for ((stack, name), count) in counts {
            let has = |patterns| self.dumps.frames(stack).any(|frame| matches(patterns, &frame.name));
            let frames = self.dumps.frames(stack).rev().map(|frame| {
                let class = names::stable_class_name(frame.class());
                let named = Frame::method(
                    if shape.simple_names { names::simple_name(&class) } else { &class },
                    frame.method(),
                    FrameKind::Java,
                );
                Frame { line: frame.line.filter(|_| shape.lines).unwrap_or(0), ..named }
            });
            if frames.len() > 0 && (filter.include.is_empty() || has(&filter.include)) && !has(&filter.exclude) {
                let ids: Vec<_> = name
                    .map(|name| Frame::label(format!("[{name}]")))
                    .into_iter()
                    .chain(frames)
                    .map(|frame| builder.frame(&frame))
                    .collect();
                batch.add(&ids, Weight { amount: count, samples: count });
            }
        }
        drop(batch);
        let profile = shape.trimmed(builder.finish(Unit::samples()));
        if profile.stacks().len() == 0 {
            return Err(Error::NoData("no thread in the dumps has a stack that passes the filters".into()));
        }
        let notes = vec![format!("Each thread in each of {} dumps is one sample.", self.dumps.all.len())];
        Ok(Weighed { notes, ..Weighed::new(profile, ProfileKind::Wall.title()) })
    }
}
