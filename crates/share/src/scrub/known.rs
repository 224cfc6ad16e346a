//! The values of a recording's secrets, by which their copies are found where nothing marks them.

use std::ops::Range;

use aho_corasick::AhoCorasick;
use jheft_analysis::Recordings;
use jheft_analysis::secrets::{self, Showing};
use jheft_jfr::{Chunk, Kind, Object, Type, Wanted};
use rustc_hash::FxHashSet;

/// A shorter value occurs by chance, as part of addresses and words.
const SHORTEST: usize = 6;
/// A program may give each event a token of its own. These bound the search, in a chunk and in all.
const MOST_OF_A_TYPE: usize = 2_000;
const MOST_BYTES: usize = 4 << 20;
/// Values that switch something on or off, or stand in for a secret.
const PLACEHOLDERS: [&str; 8] =
    ["default", "enabled", "disabled", "required", "optional", "password", "secret", "******"];

pub struct Known(Option<AhoCorasick>);

impl Known {
    pub fn gather(recordings: &Recordings) -> Self {
        let mut values: Vec<_> = recordings.map_chunks(|_, chunk| in_chunk(chunk)).into_iter().flatten().collect();
        // The JVM's own configuration comes first.
        values.sort_unstable();
        values.dedup();
        let mut bytes = 0;
        let values = values.into_iter().map(|(_, value)| value).take_while(|value| {
            bytes += value.len();
            bytes <= MOST_BYTES
        });
        Self(AhoCorasick::new(values).ok().filter(|searcher| searcher.patterns_len() > 0))
    }

    pub fn copies<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        self.0.iter().flat_map(move |searcher| searcher.find_overlapping_iter(text)).map(|found| found.range())
    }
}

fn has_origins(ty: &Type) -> bool {
    ty.name == "jdk.JVMInformation"
        || ty.fields.iter().any(|field| field.kind == Kind::String && Showing::of(ty, field) != Showing::Masked)
}

/// Each value, after whether it is from a program's own event.
fn in_chunk(chunk: &Chunk) -> Vec<(bool, String)> {
    let reader = chunk.reader();
    let wanted = Wanted::new(chunk.present_types().filter(|ty| has_origins(ty)).map(|ty| (ty, [])));
    let mut by_type = vec![FxHashSet::default(); chunk.metadata().types().len()];
    for block in chunk.blocks(&wanted) {
        reader.each_event(block, &wanted, |event| {
            let values = &mut by_type[event.object.ty.index];
            if values.len() < MOST_OF_A_TYPE {
                in_event(event.object, values);
            }
        });
    }
    let types = chunk.metadata().types().iter().zip(by_type);
    types.flat_map(|(ty, values)| values.into_iter().map(|value| (!ty.name.starts_with("jdk."), value))).collect()
}

fn in_event(event: Object, values: &mut FxHashSet<String>) {
    for (field, value) in event.fields() {
        let Some(text) = value.text() else { continue };
        // Environment values and command lines are hidden because they may hold secrets, not because each is one.
        let is_secret = match event.ty.name.as_str() {
            "jdk.InitialEnvironmentVariable" if field.name == "value" => {
                event.get("key").text().is_some_and(|key| key != "PWD" && secrets::is_secret_name(&key))
            }
            "jdk.SystemProcess" | "jdk.ProcessStart" => false,
            _ => Showing::of(event.ty, field).hides(event),
        };
        let found = secrets::find(&text).into_iter().map(|range| &text[range]).chain(is_secret.then_some(&*text));
        values.extend(found.filter(|it| it.len() >= SHORTEST && !PLACEHOLDERS.contains(it)).map(str::to_owned));
    }
}
