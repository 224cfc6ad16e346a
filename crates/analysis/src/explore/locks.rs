//! The lock profile by the class of the lock.

use serde::Serialize;

use super::Explorer;
use crate::error::Error;
use crate::query::Filter;
use crate::top::By;
use crate::weights::{ProfileKind, ProfileRequest};

/// The fields that name a lock's class: a monitor's, and that of a lock which parks its waiters.
const FIELDS: [&str; 2] = ["monitorClass", "parkedClass"];

#[derive(Serialize)]
pub struct LockClass {
    pub class: String,
    /// A condition on this field chooses the waits for such locks.
    pub field: &'static str,
    pub nanos: u64,
    pub waits: u64,
}

impl Explorer<'_> {
    /// The longest waited for come first. The notes are those of the lock profile.
    pub fn lock_classes(&self, filter: &Filter) -> Result<(Vec<LockClass>, Vec<String>), Error> {
        let request = ProfileRequest { filter: filter.clone(), ..ProfileRequest::of(ProfileKind::Lock) };
        let (notes, mut classes) = (self.top(request.clone(), &By::Target)?.notes.clone(), Vec::new());
        for field in FIELDS {
            match self.top(request.clone(), &By::Field(field.into())) {
                Err(Error::NoData(_) | Error::Unknown { .. }) => {}
                top => classes.extend(top?.rows.iter().map(|row| LockClass {
                    class: row.name.clone(),
                    field,
                    nanos: row.own,
                    waits: row.samples,
                })),
            }
        }
        classes.sort_by_key(|class| std::cmp::Reverse(class.nanos));
        Ok((classes, notes))
    }
}
