use std::fmt;

use crate::cursor::number;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Type {
    Reference = 2,
    Boolean = 4,
    Char,
    Float,
    Double,
    Byte,
    Short,
    Int,
    Long,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Value {
    /// An address, or zero for null.
    Reference(u64),
    Boolean(bool),
    Char(u16),
    Integer(i64),
    Float(f32),
    Double(f64),
}

impl Type {
    const PRIMITIVES: [Self; 8] =
        [Self::Boolean, Self::Char, Self::Float, Self::Double, Self::Byte, Self::Short, Self::Int, Self::Long];

    #[inline(always)]
    pub(crate) fn with_code(code: u64) -> Option<Self> {
        if code == 2 { Some(Self::Reference) } else { Self::PRIMITIVES.get((code as usize).wrapping_sub(4)).copied() }
    }

    /// In bytes, where a reference takes `reference`.
    #[inline(always)]
    pub fn size(self, reference: usize) -> usize {
        [reference, 0, 1, 2, 4, 8, 1, 2, 4, 8][self as usize - 2]
    }

    /// The letter for it in an array class's name.
    pub fn letter(self) -> char {
        char::from(b"L ZCFDBSIJ"[self as usize - 2])
    }

    pub fn name(self) -> &'static str {
        ["reference", "", "boolean", "char", "float", "double", "byte", "short", "int", "long"][self as usize - 2]
    }

    /// Takes just the value's bytes.
    #[inline(always)]
    pub fn read(self, bytes: &[u8]) -> Value {
        let bits = number(bytes);
        match self {
            Self::Reference => Value::Reference(bits),
            Self::Boolean => Value::Boolean(bits != 0),
            Self::Char => Value::Char(bits as u16),
            Self::Float => Value::Float(f32::from_bits(bits as u32)),
            Self::Double => Value::Double(f64::from_bits(bits)),
            Self::Byte => Value::Integer((bits as i8).into()),
            Self::Short => Value::Integer((bits as i16).into()),
            Self::Int => Value::Integer((bits as i32).into()),
            Self::Long => Value::Integer(bits as i64),
        }
    }
}

impl Value {
    /// `None` for null too.
    #[inline(always)]
    pub fn address(self) -> Option<u64> {
        if let Self::Reference(address @ 1..) = self { Some(address) } else { None }
    }

    pub fn integer(self) -> Option<i64> {
        if let Self::Integer(number) = self { Some(number) } else { None }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Reference(0) => formatter.write_str("null"),
            Self::Reference(address) => write!(formatter, "{address:#x}"),
            Self::Boolean(it) => it.fmt(formatter),
            Self::Char(it) => char::from_u32(it.into()).unwrap_or(char::REPLACEMENT_CHARACTER).fmt(formatter),
            Self::Integer(it) => it.fmt(formatter),
            Self::Float(it) => it.fmt(formatter),
            Self::Double(it) => it.fmt(formatter),
        }
    }
}
