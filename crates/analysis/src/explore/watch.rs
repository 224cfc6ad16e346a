//! Noticing that a file is no longer the one that was opened.

use jheft_input::Stamp;

use crate::inputs::{InputKind, Inputs};

/// Each input's name and stamp, and whether it is read as long as it is open.
#[derive(Default)]
pub struct Watch(Vec<(String, Stamp, bool)>);

impl Watch {
    /// `stay_open` is for inputs whose recordings and heap dumps are read again for later questions.
    pub fn add(&mut self, inputs: &Inputs, stay_open: bool) {
        self.0.extend(inputs.readable().filter_map(|input| {
            Some((
                input.name().to_owned(),
                input.stamp()?.clone(),
                stay_open && InputKind::of(input) != InputKind::Text,
            ))
        }));
    }

    pub fn changed(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|(_, stamp, _)| !stamp.is_current()).map(|(name, ..)| name.as_str())
    }

    /// A changed file that is still being read, so that no answer can be trusted.
    pub fn spoilt(&self) -> Option<&str> {
        self.0.iter().find(|(_, stamp, is_read)| *is_read && !stamp.is_current()).map(|(name, ..)| name.as_str())
    }
}
