//! Rows on their way to becoming a batch.

use std::sync::Arc;

use arrow_array::builder::{
    BooleanBuilder, Float64Builder, Int64Builder, ListBuilder, StringBuilder, TimestampMicrosecondBuilder,
};
use arrow_array::{ArrayRef, RecordBatch};

use super::table::{Kind, Table};
use crate::Error;

/// One column's values. A value of another kind than the column's becomes a null.
pub enum Values {
    Booleans(BooleanBuilder),
    Integers(Int64Builder),
    Doubles(Float64Builder),
    Times(TimestampMicrosecondBuilder),
    Texts(StringBuilder),
    Lists(ListBuilder<StringBuilder>),
}

impl Values {
    fn new(kind: Kind) -> Self {
        let texts = || StringBuilder::with_capacity(0, 0);
        match kind {
            Kind::Boolean => Self::Booleans(BooleanBuilder::with_capacity(0)),
            Kind::Integer | Kind::Duration => Self::Integers(Int64Builder::with_capacity(0)),
            Kind::Double => Self::Doubles(Float64Builder::with_capacity(0)),
            Kind::Time => Self::Times(TimestampMicrosecondBuilder::with_capacity(0).with_data_type(kind.data_type())),
            Kind::Text => Self::Texts(texts()),
            Kind::Texts => Self::Lists(ListBuilder::with_capacity(texts(), 0)),
        }
    }

    pub fn null(&mut self) {
        match self {
            Self::Booleans(values) => values.append_null(),
            Self::Integers(values) => values.append_null(),
            Self::Doubles(values) => values.append_null(),
            Self::Times(values) => values.append_null(),
            Self::Texts(values) => values.append_null(),
            Self::Lists(values) => values.append_null(),
        }
    }

    /// A time is given in nanoseconds since the epoch.
    #[inline]
    pub fn integer(&mut self, number: Option<i64>) {
        match (self, number) {
            (Self::Integers(values), Some(number)) => values.append_value(number),
            (Self::Times(values), Some(nanos)) => values.append_value(nanos.div_euclid(1000)),
            (Self::Doubles(values), Some(number)) => values.append_value(number as f64),
            (Self::Texts(values), Some(number)) => values.append_value(number.to_string()),
            (values, _) => values.null(),
        }
    }

    #[inline]
    pub fn text(&mut self, text: Option<&str>) {
        match (self, text) {
            (Self::Texts(values), Some(text)) => values.append_value(text),
            (values, _) => values.null(),
        }
    }

    pub fn list(&mut self, items: impl Iterator<Item = impl AsRef<str>>) {
        match self {
            Self::Lists(values) => values.append_value(items.map(Some)),
            values => values.null(),
        }
    }

    fn text_bytes(&self) -> usize {
        match self {
            Self::Texts(values) => values.values_slice().len(),
            Self::Lists(values) => values.values_ref().values_slice().len(),
            _ => 0,
        }
    }

    fn finish(self) -> ArrayRef {
        match self {
            Self::Booleans(mut values) => Arc::new(values.finish()),
            Self::Integers(mut values) => Arc::new(values.finish()),
            Self::Doubles(mut values) => Arc::new(values.finish()),
            Self::Times(mut values) => Arc::new(values.finish()),
            Self::Texts(mut values) => Arc::new(values.finish()),
            Self::Lists(mut values) => Arc::new(values.finish()),
        }
    }
}

pub struct Rows {
    pub columns: Vec<Values>,
    pub count: usize,
}

impl Rows {
    pub fn new(table: &Table) -> Self {
        Self { columns: table.columns.iter().map(|column| Values::new(column.kind)).collect(), count: 0 }
    }

    /// Roughly the memory that they take.
    pub fn bytes(&self) -> usize {
        self.columns.iter().map(|values| values.text_bytes() + 8 * self.count).sum()
    }

    pub fn finish(self, table: &Table) -> Result<RecordBatch, Error> {
        Ok(RecordBatch::try_new(table.schema.clone(), self.columns.into_iter().map(Values::finish).collect())?)
    }
}
