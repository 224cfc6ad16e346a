//! Whose code a name is.

use std::sync::LazyLock;

#[derive(serde::Deserialize)]
struct Packages {
    /// The JDK's and the languages' own.
    runtimes: Vec<String>,
    libraries: Vec<String>,
}

/// The pages colour their frames by the same file.
static PACKAGES: LazyLock<Packages> =
    LazyLock::new(|| serde_json::from_str(include_str!("../assets/packages.json")).expect("the list is sound"));

/// Whether a class belongs to a widely used framework or library.
pub fn is_library(class: &str) -> bool {
    PACKAGES.libraries.iter().any(|package| class.starts_with(package))
}

/// Whether a class belongs to the JDK or to a language's runtime.
pub(crate) fn is_runtime(class: &str) -> bool {
    PACKAGES.runtimes.iter().any(|package| class.starts_with(package))
}

/// Whether a Java method, as `pkg.Class.method`, is one to blame for what it calls.
pub fn is_site(method: &str) -> bool {
    !is_runtime(method) && !is_mechanism(method)
}

/// An exception's constructors and a profiler's hooks are on every stack of their kind, and a lambda's class only
/// forwards.
pub(crate) fn is_mechanism(name: &str) -> bool {
    name.ends_with("alloc_hook")
        || ["Throwable.<init>", "Exception.<init>", "Error.<init>", "$$Lambda"].iter().any(|part| name.contains(part))
}
