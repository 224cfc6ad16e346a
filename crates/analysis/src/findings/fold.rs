//! One cause is one finding, with its symptoms under it.

use super::finding::{Finding, Severity, Symptom};

impl Finding {
    fn is_cause_of(&self, other: &Self) -> bool {
        // The compiler moves a method's samples to its callers, so one step up or down is the same place.
        let is_near = || {
            self.method.iter().any(|it| other.near.contains(it)) || other.method.iter().any(|it| self.near.contains(it))
        };
        self.severity > Severity::Info
            && self.explains.iter().any(|&(rule, only_near)| rule == other.rule && (!only_near || is_near()))
    }

    fn absorb(&mut self, symptom: Self) {
        (self.severity, self.weight) = (self.severity.max(symptom.severity), self.weight.max(symptom.weight));
        if symptom.severity > Severity::Info {
            self.explains.extend(symptom.explains);
        }
        self.symptoms.push(Symptom { rule: symptom.rule, title: symptom.title });
        self.symptoms.extend(symptom.symptoms);
    }
}

/// Earlier findings have the first claim to a symptom.
pub(super) fn fold(findings: Vec<Finding>) -> Vec<Finding> {
    let mut slots: Vec<_> = findings.into_iter().map(Some).collect();
    for at in 0..slots.len() {
        let Some(mut cause) = slots[at].take() else { continue };
        while let Some(symptom) = slots.iter_mut().find_map(|slot| slot.take_if(|other| cause.is_cause_of(other))) {
            cause.absorb(symptom);
        }
        slots[at] = Some(cause);
    }
    let mut findings: Vec<_> = slots.into_iter().flatten().collect();
    worst_first(&mut findings);
    findings
}

pub(super) fn worst_first(findings: &mut [Finding]) {
    findings.sort_by(|a, b| b.severity.cmp(&a.severity).then(b.weight.total_cmp(&a.weight)));
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finding(rule: &'static str, method: &str, share: f64) -> Finding {
        Finding { rule, method: Some(method.into()), near: vec![method.into()], ..Finding::default() }
            .costing(share, "")
            .fault_if(true)
    }

    #[test]
    fn a_cause_takes_its_symptoms_and_theirs_but_not_what_is_elsewhere() {
        let folded = fold(vec![
            finding("cpu", "B.b", 0.3),
            finding("throws", "A.a", 0.1).explaining_nearby(&["alloc", "cpu"]),
            finding("alloc", "A.a", 0.2).explaining(&["gc"]),
            finding("gc", "", 0.6),
        ]);
        let outline: Vec<_> = folded.iter().map(|it| (it.rule, it.severity, it.symptoms.len())).collect();
        assert_eq!(outline, [("throws", Severity::Critical, 2), ("cpu", Severity::Warning, 0)]);
    }
}
