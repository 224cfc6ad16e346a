//! A way to a value in an event, such as `heapSpace.committedSize` or `stackTrace.topFrame.method`.

use jheft_jfr::{Array, Event, Field, Metadata, Object, Reader, Type, Value};
use jheft_profile::is_site;

use super::aggregate::Number;
use crate::names;

/// Finds a frame in a stack.
type Choice = for<'a> fn(Array<'a>) -> Option<Value<'a>>;

/// By the name that follows `stackTrace.`.
const FRAMES: [(&str, Choice); 4] = [
    ("topFrame", |frames| frames.iter().next()),
    ("topApplicationFrame", application_frame),
    ("siteFrame", |frames| application_frame(frames).or_else(|| frames.iter().next())),
    ("topNotInitFrame", |frames| {
        frames.iter().find(|frame| frame.get("method").get("name").text().is_none_or(|name| name != "<init>"))
    }),
];

fn application_frame(frames: Array) -> Option<Value> {
    let is_application = |method: Object| !names::is_native_function(&method) && is_site(&names::frame_name(&method));
    frames.iter().find(|frame| frame.get("method").object().is_some_and(is_application))
}

/// A path bound to one event type of one chunk.
#[derive(Clone)]
pub(crate) struct Path<'a> {
    /// The event's own field, whose raw value decides the rest.
    pub index: usize,
    pub field: &'a Field,
    pub leaf: &'a Field,
    steps: Vec<Step>,
}

#[derive(Clone, Copy)]
enum Step {
    Field(usize),
    Frame(Choice),
}

impl<'a> Path<'a> {
    /// `None` if the type has no such field.
    pub fn bind(metadata: &'a Metadata, ty: &'a Type, text: &str) -> Option<Self> {
        // A field's own name may hold dots.
        let (index, rest) = match ty.field_index(text) {
            Some(index) => (index, None),
            None => text.split_once('.').and_then(|(first, rest)| Some((ty.field_index(first)?, Some(rest))))?,
        };
        let field = &ty.fields[index];
        let mut path = Self { index, field, leaf: field, steps: Vec::new() };
        for name in rest.into_iter().flat_map(|rest| rest.split('.')) {
            let owner = metadata.value_type(path.leaf);
            let (step, index) = match FRAMES.iter().find(|(frame, _)| *frame == name) {
                Some(&(_, choice)) => (Step::Frame(choice), owner.field_index("frames")?),
                None => owner.field_index(name).map(|index| (Step::Field(index), index))?,
            };
            path.steps.push(step);
            path.leaf = &owner.fields[index];
        }
        Some(path)
    }

    #[inline]
    pub fn is_direct(&self) -> bool {
        self.steps.is_empty()
    }

    #[inline(always)]
    pub fn number(&self, event: &Event<'a, '_>) -> Option<Number> {
        if self.is_direct()
            && let Some(whole) = event.integer(self.index)
        {
            return Some(Number::Whole(whole));
        }
        let value = self.value(event.object.reader(), event.raw[self.index]);
        value.integer().map(Number::Whole).or_else(|| value.number().filter(|it| !it.is_nan()).map(Number::Fraction))
    }

    #[inline]
    pub fn value(&self, reader: &'a Reader<'a>, raw: u64) -> Value<'a> {
        self.steps.iter().fold(reader.value(self.field, raw), |value, step| match *step {
            Step::Field(index) => value.object().map_or(Value::Null, |object| object.at(index)),
            Step::Frame(choice) => value.get("frames").array().and_then(choice).unwrap_or(Value::Null),
        })
    }

    /// The paths of a type, two fields deep, to suggest for a wrong one.
    pub fn all(metadata: &Metadata, ty: &Type) -> Vec<String> {
        let nested = |field: &Field| {
            let inner = metadata.value_type(field);
            let frames = FRAMES.iter().map(|(name, _)| *name).filter(|_| inner.field("frames").is_some());
            inner
                .fields
                .iter()
                .map(|inner| inner.name.as_str())
                .chain(frames)
                .map(|name| format!("{}.{name}", field.name))
                .collect::<Vec<_>>()
        };
        ty.fields.iter().map(|field| field.name.clone()).chain(ty.fields.iter().flat_map(nested)).collect()
    }
}

/// The field with the thread that an event is about.
pub(crate) fn thread_field(ty: &Type) -> Option<usize> {
    ["sampledThread", "thread", "eventThread"]
        .iter()
        .find_map(|name| ty.field_index(name).filter(|&index| ty.fields[index].pooled))
}
