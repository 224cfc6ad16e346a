//! The one pass over a chunk, which gives a row for each event, and its stacks and samples.

use jheft_analysis::query::Cell;
use jheft_analysis::secrets::{self, MASK, Showing};
use jheft_analysis::{Recordings, Sampler, names};
use jheft_jfr::{ABSENT, Event, Object, Reader, Type, Value, Wanted};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::leaves::{Leaf, Part, leaves};
use super::rows::Values;
use super::samples::SampleRows;
use super::stacks::ChunkStacks;
use super::table::{Kind, SOURCES, STACKS};
use super::texts::Label;
use super::worker::{Worker, Workers};
use crate::Error;

/// Fewer blocks than this are not worth a second thread.
const BLOCKS_PER_PIECE: usize = 16;

/// An event type of one chunk, bound to its table.
struct Binding<'a> {
    table: usize,
    /// For each column but the last, which is the source.
    takes: Vec<Take<'a>>,
    stacks: Vec<Vec<usize>>,
    /// The position there of the event's own.
    own_stack: Option<usize>,
}

enum Take<'a> {
    /// This declaration lacks the field.
    Nothing,
    /// The commonest cases, which take no decoding or are remembered: a field of the event itself, by position.
    Integer(usize),
    Constant(usize),
    ThreadId(usize),
    /// A position in `stacks`.
    Stack(usize),
    Any(Leaf<'a>, Showing),
}

/// What is known of one chunk's constants, by their key, and for texts their type.
#[derive(Default)]
struct Memory {
    texts: FxHashMap<(usize, u64), Option<Label>>,
    thread_ids: FxHashMap<u64, Option<i64>>,
    stack_ids: FxHashMap<u64, Option<i64>>,
}

impl Memory {
    #[inline]
    fn text(&mut self, event: &Event, index: usize) -> Option<&Label> {
        let key = (event.object.ty.fields[index].type_index, event.raw[index]);
        self.texts.entry(key).or_insert_with(|| shown(event.at(index), false).map(Label::new)).as_ref()
    }
}

pub fn read(
    recordings: &Recordings,
    index: usize,
    sampler: &Sampler,
    source: &Label,
    workers: &Workers,
) -> Result<(), Error> {
    let chunk = recordings.chunk(index);
    let (reader, types) = (chunk.reader(), chunk.metadata().types());
    let (samples, sampler) = (SampleRows::new(sampler), sampler.of_chunk(index, &reader));
    let mut bindings: Vec<_> = types.iter().map(|_| None).collect();
    chunk.present_types().for_each(|ty| bindings[ty.index] = bind(&reader, ty, sampler.reads(ty), workers));
    let wanted = Wanted::new(types.iter().filter(|ty| bindings[ty.index].is_some()).map(|ty| (ty, 0..ty.fields.len())));
    let blocks = chunk.blocks(&wanted);
    let piece = blocks.len().div_ceil(recordings.threads_per_chunk()).max(BLOCKS_PER_PIECE);
    blocks.par_chunks(piece).try_for_each(|blocks| {
        workers.with(|worker| {
            let (mut memory, mut stacks, mut ids) = (Memory::default(), ChunkStacks::new(), Vec::new());
            let mut verdicts = Default::default();
            for block in blocks {
                reader.each_event(block, &wanted, |event| {
                    let Some(binding) = &bindings[event.object.ty.index] else { return };
                    ids.clear();
                    for path in &binding.stacks {
                        let mut find = || stacks.id(value_at(event, path).object()?, worker);
                        ids.push(match path[..] {
                            [index] if event.object.ty.fields[index].pooled => {
                                *memory.stack_ids.entry(event.raw[index]).or_insert_with(find)
                            }
                            _ => find(),
                        });
                    }
                    binding.add_row(event, &ids, source, &mut memory, worker);
                    sampler.each_sample(event, &mut verdicts, |sample| {
                        let thread = sample.thread.and_then(|index| memory.text(event, index));
                        samples.add(sample, binding.own_stack.and_then(|at| ids[at]), thread, source, worker);
                    });
                });
            }
        })
    })
}

fn bind<'a>(reader: &Reader<'a>, ty: &'a Type, has_samples: bool, workers: &Workers) -> Option<Binding<'a>> {
    let events = &workers.tables[SOURCES + 1..];
    let table = SOURCES + 1 + events.binary_search_by(|table| table.name.cmp(&ty.name)).ok()?;
    let (mut leaves, mut stacks) = (leaves(reader.metadata(), ty), Vec::new());
    let (_source, columns) = workers.tables[table].columns.split_last()?;
    let takes = columns.iter().map(|column| {
        let Some(at) = leaves.iter().position(|leaf| leaf.column.name == column.name) else { return Take::Nothing };
        let leaf = leaves.swap_remove(at);
        let showing = Showing::of(leaf.owner, leaf.field);
        let is_number = matches!(leaf.column.kind, Kind::Integer | Kind::Duration | Kind::Time);
        match (leaf.part, leaf.path.as_slice()) {
            (Part::StackId, _) => {
                stacks.push(leaf.path);
                Take::Stack(stacks.len() - 1)
            }
            (Part::ThreadId, &[index]) if leaf.field.pooled => Take::ThreadId(index),
            (Part::Value, &[index]) if is_number => Take::Integer(index),
            (Part::Value, &[index])
                if leaf.field.pooled && leaf.column.kind == Kind::Text && showing == Showing::Masked =>
            {
                Take::Constant(index)
            }
            _ => Take::Any(leaf, showing),
        }
    });
    let takes = takes.collect();
    let own_stack = stacks.iter().position(|path| path[..] == *ty.field_index("stackTrace").as_slice());
    let is_wanted = workers.chosen[table] || has_samples || workers.chosen[STACKS] && !stacks.is_empty();
    is_wanted.then_some(Binding { table, takes, stacks, own_stack })
}

impl Binding<'_> {
    #[inline]
    fn add_row(
        &self,
        event: &Event,
        stack_ids: &[Option<i64>],
        source: &Label,
        memory: &mut Memory,
        worker: &mut Worker,
    ) {
        worker.row(self.table, |columns| {
            let mut length = source.text.len();
            for (take, values) in self.takes.iter().zip(&mut *columns) {
                match *take {
                    Take::Nothing => values.null(),
                    Take::Integer(index) => values.integer(event.integer(index).or_else(|| whole(&event.at(index)))),
                    Take::Stack(at) => values.integer(stack_ids[at]),
                    Take::ThreadId(index) => values.integer(
                        *memory
                            .thread_ids
                            .entry(event.raw[index])
                            .or_insert_with(|| names::thread_id(&event.at(index))),
                    ),
                    Take::Constant(index) => {
                        let text = memory.text(event, index);
                        length += text.map_or(0, |label| label.text.len());
                        values.label(text);
                    }
                    Take::Any(ref leaf, showing) => length += add_any(event, leaf, showing, values),
                }
            }
            columns[self.takes.len()].label(Some(source));
            length
        });
    }
}

#[inline]
fn value_at<'a>(event: &Event<'a, '_>, path: &[usize]) -> Value<'a> {
    let Some((&first, rest)) = path.split_first() else { return Value::Object(event.object) };
    rest.iter().fold(event.at(first), |value, &index| value.object().map_or(Value::Null, |object| object.at(index)))
}

/// Gives the length of the text added.
fn add_any(event: &Event, leaf: &Leaf, showing: Showing, values: &mut Values) -> usize {
    let is_hidden = || value_at(event, &leaf.path[..leaf.path.len() - 1]).object().is_some_and(|it| showing.hides(it));
    match (value_at(event, &leaf.path), &mut *values) {
        (thread, _) if leaf.part == Part::ThreadId => values.integer(names::thread_id(&thread)),
        (Value::Boolean(it), Values::Booleans(values)) => values.append_value(it),
        (number, Values::Doubles(values)) => values.append_option(number.number()),
        (number, Values::Integers(_) | Values::Times(_)) => values.integer(whole(&number)),
        (Value::Array(items), Values::Lists(..)) => {
            let is_hidden = is_hidden();
            let items: Vec<_> =
                items.iter().map(|item| Label::new(shown(item, is_hidden).unwrap_or_default())).collect();
            return values.list(items.iter());
        }
        (value, _) => {
            let text = shown(value, showing != Showing::Masked && is_hidden());
            values.text(text.as_deref());
            return text.map_or(0, |text| text.len());
        }
    }
    0
}

/// An unsigned long keeps its bits, and what lasts forever is the largest number.
fn whole(value: &Value) -> Option<i64> {
    match *value {
        Value::Integer(number) => Some(number as i64),
        Value::Duration(nanos) if nanos != ABSENT => Some(nanos.clamp(i64::MIN.into(), i64::MAX.into()) as i64),
        _ => value.integer(),
    }
}

fn holds_secret(object: Object) -> bool {
    object.ty.fields.iter().any(|field| Showing::of(object.ty, field).hides(object))
}

fn shown(value: Value, is_hidden: bool) -> Option<String> {
    let text = match value {
        Value::Null => return None,
        Value::Text(text) if is_hidden && !text.is_empty() => return Some(MASK.into()),
        Value::Text(text) => text,
        Value::Object(object) if is_hidden || holds_secret(object) => return Some(MASK.into()),
        other => Cell::of(&other).text().into(),
    };
    Some(secrets::mask(&text).into_owned())
}
