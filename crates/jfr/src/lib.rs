//! Reading and rewriting JDK Flight Recorder files. Every layout comes from a chunk's metadata.
//!
//! A [`Recording`] is a list of independent [`Chunk`]s. A chunk's [`Reader`] walks its events and resolves
//! constants on demand, so nothing is decoded until it is asked for. [`Chunk::rewrite`] makes a copy with fewer
//! events and other texts.
//!
//! ```
//! # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/shop/shop.jfr");
//! use jheft_jfr::{Input, Recording};
//!
//! let input = Input::open(path.as_ref())?.remove(0);
//! let mut causes = Vec::new();
//! for chunk in Recording::read(input)?.chunks() {
//!     let reader = chunk.reader();
//!     reader.each_named("jdk.GarbageCollection", |event| causes.extend(event.get("cause").text().map(String::from)));
//! }
//! assert!(!causes.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A copy with only the collections:
//!
//! ```
//! # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/shop/shop.jfr");
//! use jheft_jfr::{Editor, Input, Object, Recording};
//!
//! struct Collections;
//!
//! impl Editor for Collections {
//!     fn keeps(&mut self, event: Object) -> bool {
//!         event.ty.name == "jdk.GarbageCollection"
//!     }
//! }
//!
//! let recording = Recording::read(Input::open(path.as_ref())?.remove(0))?;
//! let bytes = recording.chunks()[0].rewrite(&(i64::MIN..i64::MAX), &mut Collections);
//! let copy = Recording::read(Input::from_bytes("copy", bytes))?;
//! assert_eq!(copy.chunks()[0].present_types().count(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Format 0.9, of Oracle JDK 7 and 8, is converted as it is read, and has today's names.

mod chunk;
mod constants;
mod cursor;
mod declare;
mod element;
mod error;
mod header;
mod layout;
mod metadata;
mod oracle;
mod reader;
mod recent;
mod recording;
mod rewrite;
mod shared;
mod survey;
mod unit;
mod value;
mod varints;
mod writer;

pub use chunk::Chunk;
pub use error::Error;
pub use header::Header;
pub use jheft_input::Input;
pub use metadata::{Annotation, Field, Kind, Metadata, Setting, Type};
pub use reader::{Event, Reader, Wanted};
pub use recent::Recent;
pub use recording::Recording;
pub use rewrite::Editor;
pub use survey::{Block, Tally};
pub use unit::Unit;
pub use value::{ABSENT, Array, FOREVER, Object, Value};
