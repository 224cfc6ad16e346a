//! Which objects are the JDK's collections, or only their insides.

use jheft_heap::{ClassId, ObjectId};

use super::Heap;

const ANCESTORS: [&str; 4] = [
    "java.util.AbstractCollection",
    "java.util.AbstractMap",
    "java.util.Dictionary",
    "java.util.concurrent.CopyOnWriteArrayList",
];
/// Parts of the names of their nested classes.
const NODES: [&str; 5] = ["Node", "Entry", "TreeBin", "$Segment", "$Index"];

impl Heap<'_> {
    pub(super) fn is_collection_class(&self, class: ClassId) -> bool {
        ANCESTORS.iter().any(|ancestor| self.census.extends(class, ancestor))
    }

    pub(super) fn is_collection(&self, object: ObjectId) -> bool {
        self.is_collection_class(self.graph.class_of(object))
    }

    /// The arrays and nested classes that collections are made of.
    pub(super) fn is_plumbing(&self, class: ClassId) -> bool {
        let name = self.name(class);
        name == "java.lang.Object[]"
            || name.starts_with("java.util.") && name.contains('$') && NODES.iter().any(|part| name.contains(part))
    }

    pub(super) fn is_collection_part(&self, object: ObjectId) -> bool {
        self.is_plumbing(self.graph.class_of(object)) || self.is_collection(object)
    }
}
