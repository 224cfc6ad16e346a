//! One module for each command: its flags, and its result as text.

pub mod assemble;
pub mod compare;
pub mod disassemble;
pub mod dump;
pub mod export;
pub mod flame;
pub mod gc;
pub mod heap;
pub mod metadata;
pub mod open;
pub mod print;
pub mod ps;
pub mod record;
pub mod report;
pub mod scrub;
pub mod summary;
pub mod threads;
pub mod top;
pub mod view;
