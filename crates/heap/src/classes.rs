//! The dump's classes, with their fields by name.

use std::sync::Arc;

use jheft_hprof::{ClassRecord, Dump, Type, Value};
use rustc_hash::FxHashMap;

/// A damaged dump may make a class its own ancestor.
const MOST_ANCESTORS: usize = 256;

/// A position in [`crate::Census::classes`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClassId(pub(crate) u32);

impl ClassId {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Default)]
pub struct Class {
    /// With dots, and otherwise as the JVM spells it: `a.B$C`, `[B`.
    pub name: String,
    /// Zero for a class that the dump uses without describing it.
    pub address: u64,
    pub loader: u64,
    /// Itself, then its superclasses.
    pub lineage: Vec<ClassId>,
    /// An instance's, with those of the superclasses.
    pub fields: Vec<Field>,
    pub statics: Vec<(Arc<str>, Type, Value)>,
    pub(crate) record: ClassRecord,
}

#[derive(Clone)]
pub struct Field {
    pub name: Arc<str>,
    pub ty: Type,
    /// In an instance's data.
    pub(crate) bytes: std::ops::Range<usize>,
    /// It does not keep its object alive.
    pub is_weak: bool,
}

impl Field {
    #[inline(always)]
    pub fn read(&self, data: &[u8]) -> Option<Value> {
        data.get(self.bytes.clone()).map(|bytes| self.ty.read(bytes))
    }
}

impl Class {
    /// The subclass's, if several have the name.
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| &*field.name == name)
    }

    pub fn is_array(&self) -> bool {
        self.name.starts_with('[') || self.name.ends_with("[]")
    }
}

#[derive(Default)]
pub(crate) struct Classes {
    pub all: Vec<Class>,
    pub by_address: FxHashMap<u64, ClassId>,
    /// Of those with one name, the boot loader's or else the first.
    by_name: FxHashMap<String, ClassId>,
}

impl Classes {
    pub fn new(dump: &Dump, mut records: Vec<ClassRecord>) -> Self {
        records.sort_by_key(|record| (record.loader != 0, record.address));
        records.dedup_by_key(|record| record.address);
        let mut classes = Self::default();
        for record in records {
            let statics =
                record.statics.iter().map(|&(name, ty, value)| (dump.string(name).into(), ty, value)).collect();
            classes.add(Class {
                name: name_at(dump, record.address),
                address: record.address,
                loader: record.loader,
                statics,
                record,
                ..Class::default()
            });
        }
        let own_fields =
            |class: &Class| class.record.fields.iter().map(|&(name, ty)| (Arc::from(dump.string(name)), ty)).collect();
        let own_fields: Vec<Vec<(Arc<str>, Type)>> = classes.all.iter().map(own_fields).collect();
        for index in 0..classes.all.len() {
            let parent = |id: &ClassId| classes.by_address.get(&classes.all[id.index()].record.superclass).copied();
            let lineage: Vec<_> =
                std::iter::successors(Some(ClassId(index as u32)), parent).take(MOST_ANCESTORS).collect();
            let (mut fields, mut offset) = (Vec::new(), 0);
            for (owner, (name, ty)) in
                lineage.iter().flat_map(|id| own_fields[id.index()].iter().map(move |field| (id, field)))
            {
                let is_weak = matches!(&**name, "referent" | "discovered")
                    && classes.all[owner.index()].name == "java.lang.ref.Reference";
                fields.push(Field {
                    name: name.clone(),
                    ty: *ty,
                    bytes: offset..offset + ty.size(dump.id_size),
                    is_weak,
                });
                offset += ty.size(dump.id_size);
            }
            (classes.all[index].lineage, classes.all[index].fields) = (lineage, fields);
        }
        classes
    }

    fn add(&mut self, class: Class) -> ClassId {
        let id = ClassId(self.all.len() as u32);
        self.by_address.extend((class.address != 0).then_some((class.address, id)));
        self.by_name.entry(class.name.clone()).or_insert(id);
        self.all.push(Class { lineage: vec![id], ..class });
        id
    }

    pub fn named(&self, name: &str) -> Option<ClassId> {
        self.by_name.get(name).copied()
    }

    /// Makes up a class that the dump lacks.
    pub fn named_or_new(&mut self, name: &str) -> ClassId {
        self.named(name).unwrap_or_else(|| self.add(Class { name: name.to_owned(), ..Class::default() }))
    }

    pub fn at_or_new(&mut self, dump: &Dump, address: u64) -> ClassId {
        self.by_address.get(&address).copied().unwrap_or_else(|| self.named_or_new(&name_at(dump, address)))
    }

    pub fn extends(&self, class: &Class, ancestor: &str) -> bool {
        class.lineage.iter().any(|id| self.all[id.index()].name == ancestor)
    }
}

fn name_at(dump: &Dump, address: u64) -> String {
    dump.class_name(address).map_or_else(|| "(unknown class)".into(), |name| name.replace('/', "."))
}
