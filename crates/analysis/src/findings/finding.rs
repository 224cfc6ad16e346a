//! What a rule says.

use serde::Serialize;

use crate::weights::ProfileKind;

/// From this share of its whole, a fault is critical.
const CRITICAL: f64 = 0.5;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    #[default]
    Info,
    Warning,
    Critical,
}

/// All text is plain, with code names between backticks.
#[derive(Clone, Default, Serialize)]
pub struct Finding {
    pub rule: &'static str,
    pub severity: Severity,
    pub title: String,
    /// The method to blame, as `pkg.Class.method`.
    pub method: Option<String>,
    pub cost: Option<Cost>,
    pub evidence: Vec<Evidence>,
    /// Other findings that this one explains.
    pub symptoms: Vec<Symptom>,
    pub hypothesis: String,
    pub command: String,
    pub focus: Focus,
    /// The blamed method and its nearest callers.
    #[serde(skip)]
    pub(super) near: Vec<String>,
    /// Rules whose findings are symptoms of this one, and whether only those about the same code are.
    #[serde(skip)]
    pub(super) explains: Vec<(&'static str, bool)>,
    /// Orders findings of one severity: the greatest cost of this one and its symptoms.
    #[serde(skip)]
    pub(super) weight: f64,
}

#[derive(Clone, Copy, Serialize)]
pub struct Cost {
    pub share: f64,
    pub of: &'static str,
}

#[derive(Clone, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Evidence {
    Fact {
        text: String,
    },
    /// Leaf first.
    Stack {
        label: String,
        frames: Vec<String>,
    },
    Table {
        label: String,
        columns: Vec<String>,
        rows: Vec<Vec<String>>,
    },
}

#[derive(Clone, Serialize)]
pub struct Symptom {
    pub rule: &'static str,
    pub title: String,
}

/// Where the evidence is, for a page that can show it.
#[derive(Clone, Default, Serialize)]
pub struct Focus {
    pub page: &'static str,
    pub profile: Option<ProfileKind>,
    pub method: Option<String>,
    pub event: Option<String>,
}

/// About the measurement, where a finding is about the program.
#[derive(Clone, PartialEq, Serialize)]
pub struct Caveat {
    pub rule: &'static str,
    pub title: String,
    pub advice: String,
}

/// The command that shows more, and the same for a page.
pub(super) struct More(pub String, pub Focus);

impl Severity {
    pub fn name(self) -> &'static str {
        ["info", "warning", "critical"][self as usize]
    }
}

impl Caveat {
    pub(crate) fn new(rule: &'static str, title: impl Into<String>, advice: impl Into<String>) -> Self {
        Self { rule, title: title.into(), advice: advice.into() }
    }
}

impl Finding {
    pub(super) fn new(title: impl Into<String>, hypothesis: impl Into<String>, More(command, focus): More) -> Self {
        Self { title: title.into(), hypothesis: hypothesis.into(), command, focus, ..Self::default() }
    }

    pub(super) fn costing(self, share: f64, of: &'static str) -> Self {
        let share = share.clamp(0.0, 1.0);
        Self { cost: Some(Cost { share, of }), weight: share, ..self }
    }

    /// A warning, or critical if its cost says so.
    pub(super) fn fault_if(self, is_fault: bool) -> Self {
        let severity = match self.cost {
            _ if !is_fault => Severity::Info,
            Some(cost) if cost.share >= CRITICAL => Severity::Critical,
            _ => Severity::Warning,
        };
        Self { severity, ..self }
    }

    /// Orders it among those of its severity, without claiming a cost.
    pub(super) fn weighing(self, weight: f64) -> Self {
        Self { weight, ..self }
    }

    /// For what is not proven, however much it would cost.
    pub(super) fn at_most_warning(self) -> Self {
        Self { severity: self.severity.min(Severity::Warning), ..self }
    }

    /// What stops the program altogether comes before any cost.
    pub(super) fn fatal(self) -> Self {
        Self { severity: Severity::Critical, weight: 2.0, ..self }
    }

    pub(super) fn fact(self, text: impl Into<String>) -> Self {
        self.facts([text.into()])
    }

    pub(super) fn facts(mut self, texts: impl IntoIterator<Item = String>) -> Self {
        self.evidence.extend(texts.into_iter().map(|text| Evidence::Fact { text }));
        self
    }

    pub(super) fn stack(mut self, label: impl Into<String>, frames: &[String]) -> Self {
        self.evidence
            .extend((!frames.is_empty()).then(|| Evidence::Stack { label: label.into(), frames: frames.into() }));
        self
    }

    pub(super) fn table<const N: usize>(
        mut self,
        label: &str,
        columns: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) -> Self {
        let (columns, rows) = (
            columns.map(str::to_owned).into(),
            rows.into_iter().map(|row| row.map(|cell| cell.replace('`', "'")).into()).collect::<Vec<_>>(),
        );
        self.evidence.extend((!rows.is_empty()).then(|| Evidence::Table { label: label.into(), columns, rows }));
        self
    }

    pub(super) fn explaining(mut self, rules: &[&'static str]) -> Self {
        self.explains.extend(rules.iter().map(|&rule| (rule, false)));
        self
    }

    pub(super) fn explaining_nearby(mut self, rules: &[&'static str]) -> Self {
        self.explains.extend(rules.iter().map(|&rule| (rule, true)));
        self
    }

    pub(super) fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let evidence = self.evidence.iter_mut().flat_map(|evidence| match evidence {
            Evidence::Fact { text } => vec![text],
            Evidence::Stack { label, .. } => vec![label],
            Evidence::Table { rows, .. } => rows.iter_mut().flatten().collect(),
        });
        evidence
            .chain(self.symptoms.iter_mut().map(|symptom| &mut symptom.title))
            .chain([&mut self.title, &mut self.hypothesis])
    }
}
