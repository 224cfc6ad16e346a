use std::fmt;

use crate::packages::is_runtime;

/// A frame's position in [`crate::Profile::frames`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, bytemuck::NoUninit)]
#[repr(transparent)]
pub struct FrameId(pub(crate) u32);

impl FrameId {
    /// From what [`Self::index`] gave.
    #[inline]
    pub fn at(index: usize) -> Self {
        Self(index as u32)
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Frame {
    /// `pkg.Class.method`, a native function's name, or a label.
    pub name: String,
    /// How much of the name is the class. Zero for what is not Java.
    pub class_length: usize,
    /// Zero if unknown or not asked for.
    pub line: u32,
    pub kind: FrameKind,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FrameKind {
    /// Java code, however it ran.
    #[default]
    Java,
    Interpreted,
    C1,
    Compiled,
    Inlined,
    Native,
    Cpp,
    Kernel,
    /// No code: a thread, an allocated class, or a mark such as `[truncated]`.
    Label,
}

impl Frame {
    pub fn method(class: &str, method: &str, kind: FrameKind) -> Self {
        Self { name: format!("{class}.{method}"), class_length: class.len(), line: 0, kind }
    }

    pub fn label(name: impl Into<String>) -> Self {
        Self { name: name.into(), kind: FrameKind::Label, ..Self::default() }
    }

    /// The root of a stack whose real root was not recorded.
    pub fn truncated() -> Self {
        Self::label("[truncated]")
    }

    /// The only frame of an event that has none.
    pub fn no_stack() -> Self {
        Self::label("[no stack]")
    }

    pub fn class(&self) -> &str {
        &self.name[..self.class_length]
    }

    /// Java code outside the JDK and the languages' runtimes.
    pub fn is_application(&self) -> bool {
        self.class_length > 0 && !is_runtime(&self.name)
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.name)?;
        if self.line > 0 { write!(formatter, ":{}", self.line) } else { Ok(()) }
    }
}
