//! One file for each command: its flags, and its result as text.

pub mod dump;
pub mod flame;
pub mod gc;
pub mod heap;
pub mod metadata;
pub mod overview;
pub mod print;
pub mod ps;
pub mod record;
pub mod summary;
pub mod threads;
pub mod top;
pub mod view;
