//! What a heap dump says: where memory accumulates, and why it is still there.

mod chain;
mod classes;
mod collections;
mod diff;
mod dig;
mod flame;
mod owners;
mod retainers;
mod waste;

use jheft_heap::{Census, ClassId, DominatorTree, Graph, ObjectId, Strength};
use jheft_input::Input;
use serde::Serialize;

use crate::error::Error;
use crate::inputs::{InputKind, Inputs};
use crate::names;
pub use chain::{Chain, Step};
pub use classes::ClassRow;
pub(crate) use diff::Sizes;
pub use diff::{Change, Difference};
pub use dig::{Branch, Instances, ObjectDetail, ObjectRow, PathGroup, Reference};
pub(crate) use flame::RETAINED_HEAP;
pub use owners::{DuplicateClass, Loader, Loaders, ThreadRow};
pub use retainers::Retainer;
pub use waste::{Duplicate, Waste, WasteRow};

/// A dump's file. Nothing is ever written beside it.
pub struct HeapDump(Input);

/// A dump with its dominator tree.
pub struct Heap<'a> {
    pub(crate) census: &'a Census<'a>,
    pub(crate) graph: &'a Graph<'a>,
    pub(crate) tree: DominatorTree<'a>,
    /// For each class, as in Java source.
    names: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HeapReport {
    pub totals: Totals,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retainers: Option<Vec<Retainer>>,
    /// The largest classes of what only soft or weaker references hold.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub weakly_held: Vec<ClassRow>,
    /// Of all objects, reachable or not, by shallow size.
    pub histogram: Vec<ClassRow>,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    pub objects: u64,
    pub bytes: u64,
    #[serde(flatten)]
    pub reach: Option<Reach>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reach {
    pub strong_bytes: u64,
    pub soft_bytes: u64,
    /// Also phantom and final.
    pub weak_bytes: u64,
    pub unreachable_bytes: u64,
}

/// A hidden class's suffix is spelled as the JVM's own histogram does.
fn class_names(census: &Census) -> Vec<String> {
    census.classes().iter().map(|class| names::class_name(&class.name).replace("+0x", "/0x")).collect()
}

fn notes(census: &Census) -> Vec<String> {
    let lost = match (census.dump.is_cut || census.input.loss().is_some(), census.damage) {
        (true, _) => Some("the dump is cut".to_owned()),
        (_, damage) => damage.map(|damage| format!("the dump is damaged ({damage})")),
    };
    let notes = [
        lost.map(|lost| format!("{lost}, so its counts and retained sizes are incomplete")),
        (census.dump.dumps > 1).then(|| format!("the file holds {} dumps, and this is the last", census.dump.dumps)),
    ];
    notes.into_iter().flatten().map(|note| format!("{}: {note}", census.input.name())).collect()
}

fn totals(census: &Census, reach: Option<Reach>) -> Totals {
    let shapes = census.shapes.iter();
    Totals {
        objects: shapes.clone().map(|shape| shape.count).sum(),
        bytes: shapes.map(|shape| shape.count * shape.bytes).sum(),
        reach,
    }
}

impl HeapDump {
    pub fn new(inputs: Inputs) -> Result<Self, Error> {
        match <[Self; 1]>::try_from(Self::each(inputs)?) {
            Ok([dump]) => Ok(dump),
            Err(dumps) => Err(Error::Invalid(format!("give one heap dump, not {}; --diff compares two", dumps.len()))),
        }
    }

    pub fn input(&self) -> &Input {
        &self.0
    }

    pub(crate) fn of(input: Input) -> Self {
        Self(input)
    }

    pub fn each(inputs: Inputs) -> Result<Vec<Self>, Error> {
        let mut dumps = Vec::new();
        for argument in inputs.0 {
            let inputs = argument.inputs.into_iter().collect::<Result<Vec<_>, _>>()?;
            let is_dump = |input: &Input| !argument.is_collection || InputKind::of(input) == InputKind::HeapDump;
            dumps.extend(inputs.into_iter().filter(is_dump).map(Self));
        }
        Ok(dumps)
    }

    pub fn name(&self) -> &str {
        self.0.name()
    }

    /// One quick pass, without retained sizes.
    pub fn histogram(&self) -> Result<HeapReport, Error> {
        let census = Census::take(&self.0)?;
        let histogram = classes::histogram(&census, &class_names(&census), None);
        Ok(HeapReport {
            totals: totals(&census, None),
            retainers: None,
            weakly_held: Vec::new(),
            histogram,
            notes: notes(&census),
        })
    }

    pub fn analyse<T, E: From<Error>>(&self, work: impl FnOnce(&Heap) -> Result<T, E>) -> Result<T, E> {
        let census = Census::take(&self.0).map_err(Error::from)?;
        let graph = Graph::build(&census).map_err(Error::from)?;
        work(&Heap { census: &census, graph: &graph, tree: DominatorTree::build(&graph), names: class_names(&census) })
    }
}

impl Heap<'_> {
    pub fn report(&self) -> HeapReport {
        let [strong_bytes, soft_bytes, weak_bytes] =
            [Strength::Strong, Strength::Soft, Strength::Weak].map(|it| self.tree.bytes(self.tree.with_strength(it)));
        let unreachable_bytes = totals(self.census, None).bytes.saturating_sub(strong_bytes + soft_bytes + weak_bytes);
        let (retainers, retained) = rayon::join(|| self.retainers(), || self.class_totals([self.tree.all()]));
        HeapReport {
            totals: totals(self.census, Some(Reach { strong_bytes, soft_bytes, weak_bytes, unreachable_bytes })),
            retainers: Some(retainers),
            weakly_held: self.contents([self.tree.with_strength(Strength::Strong).end..self.tree.all().end]),
            histogram: classes::histogram(self.census, &self.names, Some(&retained)),
            notes: self.notes(),
        }
    }

    pub fn file(&self) -> &str {
        self.census.input.name()
    }

    pub fn notes(&self) -> Vec<String> {
        notes(self.census)
    }

    fn name(&self, class: ClassId) -> &str {
        &self.names[class.index()]
    }

    /// A class's own object goes by the class that it stands for.
    pub(crate) fn describe(&self, object: ObjectId) -> String {
        let shape = self.graph.shape(object);
        shape.mirror_of.map_or_else(|| self.name(shape.class).to_owned(), |class| format!("class {}", self.name(class)))
    }

    fn address(&self, object: ObjectId) -> String {
        format!("{:#x}", self.graph.address(object))
    }
}
