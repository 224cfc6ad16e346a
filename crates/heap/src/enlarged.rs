//! The sizes of instances that are larger than their fields, which only the distances between objects show.

use rustc_hash::FxHashMap;

use crate::classes::{Class, Classes};
use crate::layout::{Layout, PADDING};

const THREAD: &str = "java.lang.Thread";

/// Classes that are larger than their fields, with their subclasses, and by how much at most: the JVM adds fields of
/// its own to some, and pads others against false sharing.
const ENLARGED: [(&str, u64); 16] = [
    (THREAD, 288),
    ("java.lang.ClassLoader", 16),
    ("java.lang.Module", 8),
    ("java.lang.InternalError", 8),
    ("java.lang.StackFrameInfo", 8),
    ("java.lang.invoke.MemberName", 24),
    ("java.lang.invoke.ResolvedMethodName", 16),
    ("java.lang.invoke.CallSite", 16),
    ("java.lang.invoke.MethodHandleNatives$CallSiteContext", 16),
    ("java.util.concurrent.atomic.Striped64$Cell", 264),
    ("java.util.concurrent.ConcurrentHashMap$CounterCell", 264),
    ("java.util.concurrent.Exchanger$Node", 264),
    ("java.util.concurrent.Exchanger$Slot", 264),
    ("java.util.concurrent.ForkJoinPool", 400),
    ("java.util.concurrent.ForkJoinPool$WorkQueue", 400),
    ("java.util.concurrent.SubmissionPublisher$BufferedSubscription", 528),
];

pub(crate) struct Enlarged {
    layout: Layout,
    /// By the address of the class, where a gap shows it.
    sizes: FxHashMap<u64, u64>,
    /// By the ancestor in [`ENLARGED`], the least that its family exceeds its fields by.
    excesses: FxHashMap<&'static str, u64>,
}

/// Its entry in [`ENLARGED`], and how many generations up that is.
fn family(classes: &Classes, class: &Class) -> Option<(&'static str, u64, usize)> {
    class.lineage.iter().enumerate().find_map(|(depth, id)| {
        let &(name, slack) = ENLARGED.iter().find(|(name, _)| *name == classes.all[id.index()].name)?;
        Some((name, slack, depth))
    })
}

pub(crate) fn may_be_enlarged(classes: &Classes, class: &Class) -> bool {
    family(classes, class).is_some()
}

impl Enlarged {
    /// `gap` gives the least distance from one of a class's instances to a later address.
    pub fn measure(layout: Layout, classes: &Classes, gap: impl Fn(&Class) -> Option<u64>) -> Self {
        let (mut sizes, mut excesses) = (FxHashMap::default(), FxHashMap::default());
        for class in &classes.all {
            let Some((name, slack, _)) = family(classes, class) else { continue };
            let declared = layout.instance(classes, class);
            let possible = declared..=(declared + slack).next_multiple_of(layout.alignment);
            if let Some(size) = gap(class).filter(|gap| possible.contains(gap)) {
                sizes.insert(class.address, size);
                let least = excesses.entry(name).or_insert(u64::MAX);
                *least = (size - declared).min(*least);
            }
        }
        Self { layout, sizes, excesses }
    }

    /// A class with one instance may have a hole after it, and then its relatives tell its size.
    pub fn instance(&self, classes: &Classes, class: &Class) -> u64 {
        let declared = self.layout.instance(classes, class);
        let Some((name, _, depth)) = family(classes, class) else { return declared };
        let (ancestor, excess) = (|depth: usize| &classes.all[class.lineage[depth].index()], self.excesses.get(name));
        match self.sizes.get(&ancestor(depth).address) {
            Some(&size) if name == THREAD && excess >= Some(&PADDING) => {
                self.layout.below_padded(size, (0..depth).rev().map(ancestor))
            }
            _ => self.sizes.get(&class.address).copied().unwrap_or(declared + excess.unwrap_or(&0)),
        }
    }
}
