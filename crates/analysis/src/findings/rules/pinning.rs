use super::{RULE, Rule};
use crate::findings::case::{Case, WORKER_TIME};
use crate::findings::code::without_line;
use crate::findings::finding::Finding;
use crate::findings::recorded::Wanted;
use crate::findings::sites::tally;
use crate::findings::words::{counted, method, number, time, times};

pub(super) const PINNING: Rule = Rule {
    name: "pinned-virtual-thread",
    about: "Virtual threads that wait without giving up their carrier. A warning from a fifth of one carrier's time.",
    reads: &[("VirtualThreadPinned", &["pinnedReason"])],
    profiles: &[PINNED],
    check: pinned,
    ..RULE
};

const PINNED: Wanted = Wanted::events("jdk.VirtualThreadPinned").weighed_by("duration");

fn pinned(case: &Case) -> Vec<Finding> {
    let hypothesis = "It blocks inside a synchronized block or a native frame, which keeps its carrier from other virtual threads. \
                      Use a ReentrantLock there, or JDK 24 or later.";
    let reason =
        case.events("VirtualThreadPinned").last().map(|it| it.text("pinnedReason")).filter(|it| !it.is_empty());
    let by_events = case.sites(PINNED).into_iter().take(2).map(|site| {
        let carriers = case.per_second(site.seconds());
        let title = format!(
            "{} pins virtual threads for {}, which takes {} carriers out of use",
            site.name(),
            time(site.seconds()),
            number(carriers)
        );
        Finding::new(title, hypothesis, case.more_of(PINNED, Some(&site)))
            .costing(site.seconds() / case.worker_seconds, WORKER_TIME)
            .fault_if(carriers >= 0.2)
            .fact(format!(
                "Pinned {}{}.",
                times(site.samples as usize),
                reason.map(|it| format!(": {it}")).unwrap_or_default()
            ))
            .at("Pinned at", &site)
            .explaining_nearby(&["lock-contention", "slow-socket-io", "slow-file-io"])
    });
    let by_dumps =
        case.dumps.iter().filter(|dumps| dumps.is_given && case.profile(PINNED).is_none()).filter_map(|dumps| {
            let pinned = &dumps.report.pinned;
            let site = tally(pinned.iter().filter_map(|it| Some((without_line(it.at.as_ref()?), 1.0)))).first()?.0;
            let title = format!("{} pinned to a carrier, in {}", counted(pinned.len(), "virtual thread"), method(site));
            Some(
                Finding::new(title, hypothesis, case.more_threads(dumps))
                    .fault_if(true)
                    .blaming(Some(site))
                    .explaining(&["stuck-thread"]),
            )
        });
    by_events.chain(by_dumps).collect()
}
