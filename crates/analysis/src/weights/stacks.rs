//! From a chunk's stack traces to a profile's frames.

use jheft_jfr::{Field, Object, Reader, Value};
use jheft_profile::{Frame, FrameId, FrameKind, ProfileBuilder};
use rustc_hash::FxHashMap;

use super::Shape;
use crate::names;

pub(super) struct StackReader<'a, 'b> {
    reader: &'a Reader<'a>,
    shape: &'b Shape,
    builder: &'b ProfileBuilder,
    /// By the raw method, and the raw line and kind where those are wanted.
    frames: FxHashMap<(u64, u32, u32), FrameId>,
    /// By the raw class.
    classes: FxHashMap<u64, String>,
    truncated: Option<FrameId>,
    raw: Vec<u64>,
    scratch: Frame,
}

/// Positions among a stack frame's fields.
struct FrameFields<'a> {
    all: &'a [Field],
    method: usize,
    line: Option<usize>,
    kind: Option<usize>,
}

impl<'a, 'b> StackReader<'a, 'b> {
    pub fn new(reader: &'a Reader<'a>, shape: &'b Shape, builder: &'b ProfileBuilder) -> Self {
        let (frames, classes, raw, scratch) = Default::default();
        Self { reader, shape, builder, frames, classes, truncated: None, raw, scratch }
    }

    /// Appends at least one frame, root first.
    pub fn append(&mut self, stack: Option<Object<'a>>, ids: &mut Vec<FrameId>) {
        let start = ids.len();
        if let Some(frames) = stack.and_then(|stack| stack.get("frames").array())
            && let Some(method) = frames.item_type().field_index("method")
        {
            let ty = frames.item_type();
            let line = ty.field_index("lineNumber").filter(|_| self.shape.lines);
            let fields = FrameFields { all: &ty.fields, method, line, kind: ty.field_index("type") };
            let (kind, mut scratch) = (fields.kind.filter(|_| self.shape.kinds), std::mem::take(&mut self.raw));
            frames.each_raw(&mut scratch, |raw| {
                let key = (raw[method], line.map_or(0, |at| raw[at] as u32), kind.map_or(0, |at| raw[at] as u32));
                ids.push(self.frames.get(&key).copied().unwrap_or_else(|| self.resolve(key, &fields, raw)));
            });
            self.raw = scratch;
        }
        if ids.len() == start {
            ids.push(self.builder.frame(&Frame::label("[no stack]")));
        } else if stack.is_some_and(|stack| stack.get("truncated").is_true()) {
            ids.push(*self.truncated.get_or_insert_with(|| self.builder.frame(&Frame::truncated())));
        }
        ids[start..].reverse();
    }

    #[cold]
    fn resolve(&mut self, key: (u64, u32, u32), fields: &FrameFields<'a>, raw: &[u64]) -> FrameId {
        let reader = self.reader;
        let value =
            |index: Option<usize>| index.map_or(Value::Null, |index| reader.value(&fields.all[index], raw[index]));
        match value(Some(fields.method)).object() {
            Some(method) => {
                self.name(&method);
                self.scratch.line = value(fields.line).integer().and_then(|line| line.try_into().ok()).unwrap_or(0);
                let is_java = self.scratch.class_length > 0;
                self.scratch.kind =
                    if is_java && !self.shape.kinds { FrameKind::Java } else { kind(value(fields.kind), is_java) };
            }
            None => self.scratch = Frame::label("[unknown]"),
        }
        let id = self.builder.frame(&self.scratch);
        self.frames.insert(key, id);
        id
    }

    /// As [`names::frame_name`], with each class spelled once and nothing allocated.
    fn name(&mut self, method: &Object<'a>) {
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
        frame.name.push_str(method.get("name").text().as_deref().unwrap_or("[unknown]"));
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
