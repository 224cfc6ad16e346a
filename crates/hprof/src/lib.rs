//! The records of an HPROF heap dump, from HotSpot, its old agent, or Android.
//!
//! [`Dump::parse`] reads only the outer records. The heap's segments are independent, so callers can walk them in
//! parallel with [`Dump::walk`]. [`Dump::write_blanked`] makes a copy that holds no text.
//!
//! ```
//! use jheft_hprof::{Dump, Item};
//!
//! // A header, then a heap dump with one root.
//! let bytes = [&b"JAVA PROFILE 1.0.2\0\0\0\0\x04"[..], &[0; 8], &[0x0c, 0, 0, 0, 0, 0, 0, 0, 5], &[0xff, 0, 0, 0, 8]].concat();
//! let dump = Dump::parse(&bytes, |_| ())?;
//! let mut roots = Vec::new();
//! dump.walk(dump.segments[0].clone(), usize::MAX, |item| if let Item::Root(root) = item { roots.push(root.address) })?;
//! assert_eq!(roots, [8]);
//! # Ok::<(), jheft_hprof::Malformed>(())
//! ```

mod blank;
mod class;
mod cursor;
mod dump;
mod items;
mod value;

pub use class::ClassRecord;
pub use cursor::Malformed;
pub use dump::{Dump, Frame};
pub use items::{Item, Object, ObjectKind, Root, RootKind};
pub use value::{Type, Value};
