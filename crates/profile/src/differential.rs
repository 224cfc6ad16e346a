//! Two sets of profiles laid over each other.

use crate::builder::ProfileBuilder;
use crate::export::FlamePage;
use crate::profile::{Profile, Weight};
use crate::unit::Unit;

/// The whole number that stands for both sides together, so that a weight per operation keeps its fraction.
const WHOLE: f64 = 1e14;

/// Every stack of either side, so that what vanished can be seen beside what grew.
pub struct Differential {
    /// Each stack's amount is both sides' weight, and its samples are the part of that from before.
    both: Profile,
    step: f64,
}

impl Differential {
    /// Each profile comes with the factor that puts it on the common scale, such as one over its operations.
    pub fn new(before: &[(&Profile, f64)], after: &[(&Profile, f64)], unit: Unit) -> Self {
        let total: f64 =
            before.iter().chain(after).map(|(profile, factor)| profile.total().amount as f64 * factor).sum();
        let (builder, step) = (ProfileBuilder::default(), total / WHOLE);
        for (side, is_before) in [(before, true), (after, false)] {
            for (profile, factor) in side {
                builder.add_all(profile, |_, weight| {
                    let amount = (weight.amount as f64 * factor / step).round() as u64;
                    Weight { amount, samples: if is_before { amount } else { 0 } }
                });
            }
        }
        Self { both: builder.finish(unit), step }
    }

    /// Both sides as one profile, whose samples are the part from before, and what one of its units weighs.
    pub fn both(&self) -> (&Profile, f64) {
        (&self.both, self.step)
    }

    pub fn page(&self, title: &str, notes: &[String]) -> FlamePage<f64> {
        let tree = self.both.tree();
        let mut page = FlamePage::new(&self.both, &tree, |node| (node.own - node.samples) as f64 * self.step);
        page.before = tree.iter().map(|node| node.samples as f64 * self.step).collect();
        (page.title, page.notes) = (title.into(), notes.into());
        page
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::builder::tests::profile;

    #[test]
    fn a_vanished_frame_keeps_its_place() {
        let (before, after) = (profile(&[("A.a B.b", 30), ("A.a", 10)]), profile(&[("A.a", 1), ("C.c", 3)]));
        let page = Differential::new(&[(&before, 0.1)], &[(&after, 0.25)], Unit::Bytes).page("", &[]);
        let json = serde_json::to_value(&page).unwrap();
        let hundredths = |key: &str| {
            json[key].as_array().unwrap().iter().map(|it| (it.as_f64().unwrap() * 100.0).round()).collect::<Vec<_>>()
        };
        assert_eq!(json["names"], serde_json::json!(["A.a", "B.b", "C.c"]));
        assert_eq!((hundredths("before"), hundredths("self")), (vec![100.0, 300.0, 0.0], vec![25.0, 0.0, 75.0]));
    }
}
