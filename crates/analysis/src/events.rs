//! Single events, in the order in which they ended.

use jheft_input::progress;
use jheft_jfr::{Metadata, Object, Type};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::error::Error;
use crate::query::{Filter, Pattern, Scope, fold};
use crate::recordings::Recordings;

/// The full names of some event types.
pub type EventTypes = FxHashSet<String>;

impl Recordings {
    /// The types that match one of `events` and one of `categories`, where those are given.
    ///
    /// As for the JDK's `jfr`, both may hold `*` and `?`, a type may go without its package, and a category by its
    /// initials. A list that matches nothing is an error.
    pub fn event_types(&self, events: &[String], categories: &[String]) -> Result<EventTypes, Error> {
        let types: Vec<_> = self.all_types().filter(|(_, ty)| ty.is_event()).collect();
        let names =
            |_: &Metadata, ty: &Type| [&ty.name, &ty.recorded_name, ty.simple_name()].map(str::to_owned).to_vec();
        let category_names = |metadata: &Metadata, ty: &Type| {
            let initials =
                |category: &str| category.split(' ').filter_map(|word| word.chars().next()).collect::<String>();
            metadata
                .categories(ty)
                .flat_map(|category| [Some(category.to_owned()), category.contains(' ').then(|| initials(category))])
                .flatten()
                .collect()
        };
        let by_name = matching(&types, "event type", events, names)?;
        let by_category = matching(&types, "category", categories, category_names)?;
        Ok(by_name.intersection(&by_category).cloned().collect())
    }

    /// Fails where [`Self::each_chunk_of_events`] would, so that a caller can find out before it writes anything.
    pub fn check_filter(&self, types: &EventTypes, filter: &Filter) -> Result<(), Error> {
        Scope::new(self, filter, |ty| types.contains(&ty.name)).map(drop)
    }

    /// Hands over the events that pass, a chunk at a time, so that memory does not follow the file's size.
    pub fn each_chunk_of_events<E: From<Error>>(
        &self,
        types: &EventTypes,
        filter: &Filter,
        mut visit: impl for<'a> FnMut(usize, &[Object<'a>]) -> Result<(), E>,
    ) -> Result<(), E> {
        let scope = Scope::new(self, filter, |ty| types.contains(&ty.name))?;
        progress::begin("writing", self.chunks().len() as u64);
        for (index, chunk) in self.chunks().enumerate() {
            let reader = chunk.reader();
            let wanted = chunk.present_types().filter(|ty| types.contains(&ty.name));
            let selectors: Vec<_> =
                wanted.filter_map(|ty| Some(scope.selector(index, ty, &[])?.reading(0..ty.fields.len()))).collect();
            let pieces = fold(&reader, &selectors, |found: &mut Vec<_>, at, event| {
                found.push((selectors[at].end_ticks(event), event.object))
            });
            let mut found: Vec<_> = pieces.into_iter().flatten().collect();
            found.par_sort_unstable_by_key(|(end, event)| (*end, event.offset));
            visit(index, &found.into_iter().map(|(_, event)| event).collect::<Vec<_>>())?;
            progress::advance(1);
        }
        Ok(())
    }
}

fn matching(
    types: &[(&Metadata, &Type)],
    what: &str,
    given: &[String],
    names: impl Fn(&Metadata, &Type) -> Vec<String>,
) -> Result<EventTypes, Error> {
    let patterns = given.iter().map(|text| Pattern::glob(text.trim())).collect::<Result<Vec<_>, _>>()?;
    let is_match = |&&(metadata, ty): &&(&Metadata, &Type)| {
        patterns.is_empty()
            || names(metadata, ty).iter().any(|name| patterns.iter().any(|pattern| pattern.matches(name)))
    };
    let found: EventTypes = types.iter().filter(is_match).map(|(_, ty)| ty.name.clone()).collect();
    match given.first() {
        Some(first) if found.is_empty() => {
            let known: Vec<_> = types.iter().flat_map(|(metadata, ty)| names(metadata, ty)).collect();
            Err(Error::unknown(
                what,
                first,
                known.iter().map(String::as_str).filter(|name| what == "category" || name.contains('.')),
            ))
        }
        _ => Ok(found),
    }
}
