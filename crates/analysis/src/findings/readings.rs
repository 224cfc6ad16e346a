//! The few fields that rules want of the events that are few: statistics, settings and incidents.

use std::collections::BTreeMap;

use jheft_jfr::Reader;
use rustc_hash::FxHashMap;

use crate::load::jvm_load;
use crate::query::{Cell, Path, Scope, fold};

/// An event type without its `jdk.`, and some of its fields.
pub(crate) type Wish = (&'static str, &'static [&'static str]);

pub(super) struct Reading {
    /// Nanoseconds since the epoch.
    pub time: i64,
    pub seconds: f64,
    cells: Vec<(&'static str, Cell)>,
}

pub(super) struct Wishes(BTreeMap<&'static str, Vec<&'static str>>);

/// For each event type, by time.
pub(super) type Readings = FxHashMap<&'static str, Vec<Reading>>;

impl Reading {
    fn cell(&self, field: &str) -> Option<&Cell> {
        self.cells.iter().find(|(name, _)| *name == field).map(|(_, cell)| cell)
    }

    /// `None` where this JVM's event has no such field.
    pub fn number(&self, field: &str) -> Option<f64> {
        self.cell(field)?.number().filter(|number| number.is_finite())
    }

    pub fn text(&self, field: &str) -> &str {
        match self.cell(field) {
            Some(Cell::Text(text) | Cell::Entity(text, _)) => text,
            _ => "",
        }
    }

    pub fn is(&self, field: &str) -> bool {
        self.cell(field) == Some(&Cell::Boolean(true))
    }
}

impl Wishes {
    pub fn new<'a>(wishes: impl Iterator<Item = &'a Wish>) -> Self {
        let mut all = BTreeMap::<_, Vec<_>>::new();
        for (event, fields) in wishes {
            let known = all.entry(*event).or_default();
            known.extend(fields.iter().filter(|field| !known.contains(*field)).collect::<Vec<_>>());
        }
        Self(all)
    }

    pub fn read<'a>(&self, scope: &'a Scope, chunk: usize, reader: &'a Reader<'a>) -> Vec<(&'static str, Reading)> {
        let bound = reader.chunk().present_types().filter_map(|ty| {
            let (&event, fields) = self.0.get_key_value(ty.name.strip_prefix("jdk.")?)?;
            let paths: Vec<_> =
                fields.iter().filter_map(|&field| Some((field, Path::bind(reader.metadata(), ty, field)?))).collect();
            Some((scope.selector(chunk, ty, &[])?.reading(paths.iter().map(|(_, path)| path.index)), (event, paths)))
        });
        let (selectors, bindings): (Vec<_>, Vec<_>) = bound.unzip();
        let pieces = fold(reader, &selectors, |found: &mut Vec<_>, at, event| {
            let ((name, paths), span) = (&bindings[at], selectors[at].span(event));
            let cells = paths
                .iter()
                .map(|(field, path)| (*field, Cell::of(&path.value(reader, event.raw[path.index]))))
                .collect();
            found.push((
                *name,
                Reading { time: span.start, seconds: span.end.saturating_sub(span.start) as f64 / 1e9, cells },
            ));
        });
        pieces.into_iter().flatten().collect()
    }
}

pub(super) fn by_type(found: Vec<(&'static str, Reading)>) -> Readings {
    let mut readings = Readings::default();
    found.into_iter().for_each(|(event, reading)| readings.entry(event).or_default().push(reading));
    readings.values_mut().for_each(|readings| readings.sort_by_key(|reading| reading.time));
    readings.entry("CPULoad").or_default().retain(|it| jvm_load(|field| it.number(field)).is_some());
    readings
}
