//! From a chunk's stack traces to a profile's frames.

use jheft_jfr::{Object, Recent, Value};
use jheft_profile::{Frame, FrameId, FrameKind, ProfileBuilder};
use rustc_hash::FxHashMap;

use super::Shape;
use crate::names;

/// How many frames a condensed stack keeps where it has no application frame.
const LIBRARY_FRAMES: usize = 12;

pub(crate) struct StackReader<'a> {
    shape: &'a Shape,
    builder: &'a ProfileBuilder,
    /// By the raw method, and the raw line and kind where those are wanted.
    frames: FxHashMap<(u64, u32, u32), FrameId>,
    /// A quicker look in front of that, where only the method counts.
    recent: Recent,
    /// By the raw class.
    classes: FxHashMap<u64, String>,
    /// For a condensed shape, by frame id.
    is_site: Vec<bool>,
    truncated: Option<FrameId>,
    /// Those of the last stack's type.
    fields: Option<Fields>,
    scratch: Frame,
}

/// Where a stack and its frames have what is wanted of them.
#[derive(Clone, Copy)]
struct Fields {
    ty: usize,
    frames: usize,
    truncated: Option<usize>,
    method: usize,
    /// The line and the kind.
    details: [Option<usize>; 2],
}

impl Fields {
    fn of(stack: Object, shape: &Shape) -> Option<Self> {
        let frames = stack.ty.field_index("frames")?;
        let frame = stack.at(frames).array()?.item_type();
        let wanted = |name, is_wanted: bool| frame.field_index(name).filter(|_| is_wanted);
        Some(Self {
            ty: stack.ty.index,
            frames,
            truncated: stack.ty.field_index("truncated").filter(|_| !shape.leaf_only),
            method: frame.field_index("method")?,
            details: [wanted("lineNumber", shape.lines), wanted("type", shape.kinds)],
        })
    }
}

impl<'a> StackReader<'a> {
    pub fn new(shape: &'a Shape, builder: &'a ProfileBuilder) -> Self {
        let (frames, recent, classes, is_site, truncated, fields, scratch) = Default::default();
        Self { shape, builder, frames, recent, classes, is_site, truncated, fields, scratch }
    }

    /// Appends at least one frame, root first.
    pub fn append(&mut self, stack: Option<Object>, ids: &mut Vec<FrameId>) {
        let start = ids.len();
        if let Some(stack) = stack.filter(|stack| self.fields.is_none_or(|fields| fields.ty != stack.ty.index)) {
            self.fields = Fields::of(stack, self.shape);
        }
        let stack = stack.zip(self.fields);
        if let Some((stack, Fields { frames, method, details, .. })) = stack
            && let Some(frames) = stack.at(frames).array()
        {
            frames.first(if self.shape.leaf_only { 1 } else { usize::MAX }).each_object(
                #[inline(always)]
                |frame| {
                    let raw = frame.raw_at(method).unwrap_or(0);
                    ids.push(self.recent.get(raw).map_or_else(|| self.look_up(frame, raw, details), FrameId::at));
                },
            );
        }
        if self.shape.condensed {
            self.condense(ids, start);
        }
        if ids.len() == start {
            ids.push(self.builder.frame(&Frame::no_stack()));
        } else if stack.is_some_and(|(stack, fields)| fields.truncated.is_some_and(|index| stack.at(index).is_true())) {
            ids.push(*self.truncated.get_or_insert_with(|| self.builder.frame(&Frame::truncated())));
        }
        ids[start..].reverse();
    }

    /// The stack runs from its leaf at `start`.
    fn condense(&self, ids: &mut Vec<FrameId>, start: usize) {
        let is_site = |id: &FrameId| self.is_site.get(id.index()).is_some_and(|&it| it);
        let Some(site) = ids[start..].iter().position(is_site) else { return ids.truncate(start + LIBRARY_FRAMES) };
        // A method that a library calls back, such as `equals`, is explained by the frames just above it.
        let (whole, mut position) = (start + site + LIBRARY_FRAMES / 3, 0);
        ids.retain(|id| {
            position += 1;
            position <= whole || is_site(id)
        });
    }

    #[inline(never)]
    fn look_up(&mut self, frame: Object, method: u64, details: [Option<usize>; 2]) -> FrameId {
        let [line, kind] = details.map(|index| index.and_then(|index| frame.raw_at(index)).unwrap_or(0) as u32);
        let id = self.frames.get(&(method, line, kind)).copied().unwrap_or_else(|| {
            let id = self.resolve(frame);
            self.frames.insert((method, line, kind), id);
            id
        });
        if details == [None; 2] {
            self.recent.put(method, id.index());
        }
        id
    }

    fn resolve(&mut self, frame: Object) -> FrameId {
        let Some(method) = frame.get("method").object() else {
            return self.builder.frame(&Frame::label(names::UNKNOWN));
        };
        self.name(&method);
        let line = self.shape.lines.then(|| frame.get("lineNumber").integer()?.try_into().ok());
        let is_java = self.scratch.class_length > 0;
        self.scratch.line = line.flatten().unwrap_or(0);
        self.scratch.kind =
            if is_java && !self.shape.kinds { FrameKind::Java } else { kind(frame.get("type"), is_java) };
        let id = self.builder.frame(&self.scratch);
        if self.shape.condensed && is_java && jheft_profile::is_site(&self.scratch.name) {
            self.is_site.resize(self.is_site.len().max(id.index() + 1), false);
            self.is_site[id.index()] = true;
        }
        id
    }

    /// As [`names::frame_name`], with each class spelled once and nothing allocated.
    fn name(&mut self, method: &Object) {
        let frame = &mut self.scratch;
        frame.name.clear();
        if let Some(index) = method.ty.field_index("type").filter(|_| !names::is_native_function(method))
            && let Some(raw) = method.raw_at(index)
        {
            let class = self
                .classes
                .entry(raw)
                .or_insert_with(|| names::stable_class_name(&method.at(index).get("name").text().unwrap_or_default()));
            frame.name.push_str(if self.shape.simple_names { names::simple_name(class) } else { class });
        }
        frame.class_length = frame.name.len();
        if frame.class_length > 0 {
            frame.name.push('.');
        }
        frame.name.push_str(method.get("name").text().as_deref().unwrap_or(names::UNKNOWN));
        if self.shape.signatures && frame.class_length > 0 {
            frame.name.push_str(&names::parameters(&names::text(method, "descriptor")));
        }
    }
}

fn kind(description: Value, is_java: bool) -> FrameKind {
    match (description.text().as_deref(), is_java) {
        (Some("Kernel"), _) => FrameKind::Kernel,
        (Some("C++"), _) => FrameKind::Cpp,
        (Some("Native"), _) | (_, false) => FrameKind::Native,
        (Some("Interpreted"), _) => FrameKind::Interpreted,
        (Some("C1 compiled"), _) => FrameKind::C1,
        (Some("JIT compiled"), _) => FrameKind::Compiled,
        (Some("Inlined"), _) => FrameKind::Inlined,
        _ => FrameKind::Java,
    }
}
