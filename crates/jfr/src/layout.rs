//! How a type's values lie in the file, compiled once from its fields.

use std::sync::Arc;

use crate::cursor::Cursor;
use crate::error::Parsed;
use crate::metadata::{Field, Kind, Type};

const DEEPEST: usize = 32;
const MOST_VALUES: usize = 1 << 16;
const MOST_VALUES_IN_ALL: usize = 1 << 20;

#[derive(Default)]
pub(crate) struct Layout {
    /// Passes over one value. Neighbouring varints are one step, so that they are skipped as a run.
    steps: Arc<[Step]>,
    /// How to read each field.
    pub slots: Vec<Slot>,
    /// The primitives in one value, arrays counting once.
    size: usize,
}

#[derive(Clone)]
pub(crate) enum Step {
    Varints(usize),
    Bytes(usize),
    Text,
    Array(Arc<[Step]>),
}

/// Every field reads as one `u64`, called its raw value: a number's bits, a constant's key, or else its offset.
pub(crate) enum Slot {
    Varint,
    Fixed(usize),
    Offset(Arc<[Step]>),
}

impl Layout {
    /// The number of fields, if all are varints.
    pub fn varints(&self) -> Option<usize> {
        if let [Step::Varints(count)] = *self.steps { Some(count) } else { None }
    }

    /// Whether a value takes no bytes.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    #[inline]
    pub fn skip(&self, cursor: &mut Cursor) -> Parsed<()> {
        skip(&self.steps, cursor)
    }
}

impl Slot {
    #[inline(always)]
    pub fn read(&self, cursor: &mut Cursor) -> Parsed<u64> {
        match self {
            Self::Varint => cursor.varint(),
            Self::Fixed(length) => cursor.fixed(*length),
            Self::Offset(steps) => {
                let offset = cursor.position as u64;
                skip(steps, cursor).map(|()| offset)
            }
        }
    }

    /// For one value of a type, stored in place or as a key.
    pub fn of(ty: &Type, pooled: bool) -> Self {
        match ty.kind {
            _ if pooled => Self::Varint,
            Kind::Char | Kind::Short | Kind::Int | Kind::Long => Self::Varint,
            Kind::Boolean | Kind::Byte => Self::Fixed(1),
            Kind::Float => Self::Fixed(4),
            Kind::Double => Self::Fixed(8),
            Kind::String => Self::Offset(Arc::new([Step::Text])),
            Kind::Struct => Self::Offset(ty.layout.steps.clone()),
        }
    }

    fn steps(&self) -> Arc<[Step]> {
        match self {
            Self::Varint => Arc::new([Step::Varints(1)]),
            Self::Fixed(length) => Arc::new([Step::Bytes(*length)]),
            Self::Offset(steps) => steps.clone(),
        }
    }
}

fn skip(steps: &[Step], cursor: &mut Cursor) -> Parsed<()> {
    for step in steps {
        match step {
            Step::Varints(count) => cursor.skip_varints(*count)?,
            Step::Bytes(length) => drop(cursor.take(*length)?),
            Step::Text => cursor.skip_text()?,
            Step::Array(item) => match (cursor.count()?, &**item) {
                (_, []) => {}
                (count, [Step::Varints(each)]) => cursor.skip_varints(count * each)?,
                (count, _) => (0..count).try_for_each(|_| skip(item, cursor))?,
            },
        }
    }
    Ok(())
}

pub(crate) fn compile(types: &mut [Type]) -> Result<(), &'static str> {
    let mut room = MOST_VALUES_IN_ALL;
    (0..types.len()).try_for_each(|index| compile_type(types, index, 0, &mut room))
}

fn compile_type(types: &mut [Type], index: usize, depth: usize, room: &mut usize) -> Result<(), &'static str> {
    if types[index].layout.size > 0 {
        return Ok(());
    }
    if depth > DEEPEST {
        return Err("no type that contains itself in the metadata");
    }
    if types[index].kind != Kind::Struct {
        types[index].fields.clear();
        types[index].simple = false;
        types[index].layout = Layout { steps: Slot::of(&types[index], false).steps(), slots: Vec::new(), size: 1 };
        return Ok(());
    }
    let (mut steps, mut slots, mut size) = (Vec::new(), Vec::new(), 1);
    for position in 0..types[index].fields.len() {
        let Field { type_index, pooled, array, .. } = types[index].fields[position];
        if !pooled {
            compile_type(types, type_index, depth + 1, room)?;
        }
        size += if pooled { 1 } else { types[type_index].layout.size };
        if size > MOST_VALUES {
            return Err("types of at most 65,536 fields in the metadata");
        }
        let item = Slot::of(&types[type_index], pooled);
        let slot = if array { Slot::Offset(Arc::new([Step::Array(item.steps())])) } else { item };
        for step in slot.steps().iter() {
            match (steps.last_mut(), step) {
                (Some(Step::Varints(run)), Step::Varints(more)) | (Some(Step::Bytes(run)), Step::Bytes(more)) => {
                    *run += more
                }
                _ => steps.push(step.clone()),
            }
        }
        slots.push(slot);
    }
    *room = room.checked_sub(size).ok_or("at most a million fields in the metadata")?;
    types[index].layout = Layout { steps: steps.into(), slots, size };
    Ok(())
}
