//! What recordings say about a program. Every analysis returns plain data, which the command line only renders.
//!
//! ```
//! # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/shop/shop.jfr");
//! use jheft_analysis::{ProfileKind, ProfileRequest, Recordings};
//!
//! let recordings = Recordings::open(&[path.into()])?;
//! let weighed = recordings.profile(&ProfileRequest::of(ProfileKind::Alloc))?;
//! assert_eq!(weighed.profile.unit.name(), "bytes");
//! # Ok::<(), jheft_analysis::Error>(())
//! ```

mod collapsed;
pub mod compare;
mod error;
mod events;
pub mod explore;
pub mod findings;
pub mod gc;
pub mod heap;
mod inputs;
mod load;
pub mod names;
pub mod overview;
pub mod quantity;
pub mod query;
mod recordings;
mod related;
mod runs;
pub mod secrets;
mod settings;
pub mod summary;
pub mod threads;
pub mod top;
mod trend;
pub mod views;
mod weights;

pub use collapsed::CollapsedStacks;
pub use error::Error;
pub use events::EventTypes;
pub use inputs::{InputKind, Inputs};
pub use recordings::Recordings;
pub use related::Relation;
pub use weights::{
    ChunkSampler, Events, Measure, ProfileKind, ProfileRequest, Sample, Sampler, Shape, Timeline, Weighed,
};
