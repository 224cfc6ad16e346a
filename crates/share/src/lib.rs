//! What leaves the machine: scrubbed copies of recordings and heap dumps, and tables of events.
//!
//! ```
//! # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/shop/shop.jfr");
//! # let folder = tempfile::tempdir()?;
//! let recordings = jheft_analysis::Recordings::open(&[path.into()])?;
//! jheft_share::Export::all(&recordings).to_parquet(folder.path())?;
//! assert!(folder.path().join("jdk.GarbageCollection.parquet").exists());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod drafts;
mod error;
mod export;
pub mod scrub;

pub use error::Error;
pub use export::{Export, Written};
