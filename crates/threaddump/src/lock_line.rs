//! The lines of a text dump that say which lock a thread holds or waits for.

use crate::draft::Draft;
use crate::lines::{after, leading_number};
use crate::model::{Dumps, Owner, WaitKind};

/// What follows `- ` in a stack. `None` is for a lock that is held.
const VERBS: [(&str, Option<WaitKind>); 7] = [
    ("locked ", None),
    ("Locked ", None),
    ("waiting to lock ", Some(WaitKind::Monitor)),
    ("blocked on ", Some(WaitKind::Monitor)),
    ("waiting to re-lock in wait() ", Some(WaitKind::Monitor)),
    ("waiting on ", Some(WaitKind::Notification)),
    ("parking to wait for ", Some(WaitKind::Park)),
];

/// Takes what follows the dash. `is_listed` is for the list of synchronizers after a stack.
pub(crate) fn read(dumps: &mut Dumps, draft: &mut Draft, text: &str, is_listed: bool) -> bool {
    if let Some(class) = text.strip_prefix("waiting on the Class initialization monitor for ") {
        draft.wait(WaitKind::ClassInitialisation, dumps.lock_id("initialisation", class), None);
        return true;
    }
    let verb = VERBS.iter().find_map(|(verb, kind)| Some((text.strip_prefix(verb)?, *kind)));
    let Some((rest, kind)) = verb.or(is_listed.then_some((text, None))) else { return false };
    let Some(lock) = dumps.parse_lock(rest) else { return verb.is_some() || text == "None" };
    match kind {
        Some(kind) => draft.wait(kind, lock, owner_in(rest)),
        None => draft.hold(lock, (!is_listed).then(|| draft.frames.len().saturating_sub(1))),
    }
    true
}

/// From `owned by "name" t@21`, `owned by name Id=21` or `owner #21`.
pub(crate) fn owner_in(text: &str) -> Option<Owner> {
    let rest = after(text, "owned by ").or_else(|| after(text, ", owner "))?;
    let id = ["t@", "Id=", "id=", "#"].iter().find_map(|mark| leading_number(rest.rsplit_once(mark)?.1));
    id.map(Owner::Id).or_else(|| Some(Owner::Name(rest.strip_prefix('"')?.rsplit_once('"')?.0.to_owned())))
}
