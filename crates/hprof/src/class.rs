use crate::cursor::Cursor;
use crate::value::{Type, Value};

/// A class as the heap's segments describe it. Names are ids of strings.
#[derive(Debug, Clone, Default)]
pub struct ClassRecord {
    pub address: u64,
    pub superclass: u64,
    pub loader: u64,
    /// Its signers, protection domain and constants.
    pub other_references: Vec<u64>,
    pub statics: Vec<(u64, Type, Value)>,
    /// Its own, without those of its superclasses, in the order of an instance's data.
    pub fields: Vec<(u64, Type)>,
}

fn typed_value(cursor: &mut Cursor) -> Option<(Type, Value)> {
    let ty = Type::with_code(cursor.number(1)?)?;
    Some((ty, ty.read(cursor.take(ty.size(cursor.id_size))?)))
}

impl ClassRecord {
    #[cold]
    pub(crate) fn parse(cursor: &mut Cursor) -> Option<Box<Self>> {
        let (address, _trace, superclass, loader) = (cursor.id()?, cursor.u32()?, cursor.id()?, cursor.id()?);
        let mut class =
            Self { address, superclass, loader, other_references: vec![cursor.id()?, cursor.id()?], ..Self::default() };
        cursor.take(2 * cursor.id_size + 4)?;
        for _ in 0..cursor.number(2)? {
            cursor.take(2)?;
            class.other_references.extend(typed_value(cursor)?.1.address());
        }
        for _ in 0..cursor.number(2)? {
            let (name, (ty, value)) = (cursor.id()?, typed_value(cursor)?);
            class.statics.push((name, ty, value));
        }
        for _ in 0..cursor.number(2)? {
            class.fields.push((cursor.id()?, Type::with_code(cursor.number(1)?)?));
        }
        Some(Box::new(class))
    }
}
