//! Heap dumps.

use std::sync::mpsc::{self, Sender};

use jheft_analysis::Error;
use jheft_analysis::explore::HeapExplorer;
use jheft_analysis::heap::{HeapDump, HeapReport};
use serde_json::json;

use super::answer::{Answer, Failure, json};
use super::question::Question;
use super::session::Session;

const DEEPEST_TREEMAP: usize = 12;
const SMALLEST_TILE: f64 = 1e-5;
const MOST_ROWS: usize = 10_000;
const WASTE_ROWS: usize = 50;

type Job = Box<dyn FnOnce(Result<&HeapExplorer, &Failure>) + Send>;

/// A heap's layers borrow from each other, so they live on a thread of their own, which takes the questions.
pub struct HeapKeeper {
    pub name: String,
    jobs: Sender<Job>,
}

impl HeapKeeper {
    /// The analysis starts with the first question.
    pub fn new(dump: HeapDump, values: bool) -> Self {
        let (name, (jobs, queue)) = (dump.name().to_owned(), mpsc::channel::<Job>());
        std::thread::spawn(move || {
            let mut queue = queue.into_iter().peekable();
            queue.peek();
            let served = dump.analyse(|heap| {
                let explorer = HeapExplorer::new(heap, values);
                std::thread::scope(|scope| queue.by_ref().for_each(|job| drop(scope.spawn(|| job(Ok(&explorer))))));
                Ok::<_, Error>(())
            });
            if let Err(failure) = served.map_err(Failure::from) {
                queue.for_each(|job| job(Err(&failure)));
            }
        });
        Self { name, jobs }
    }

    pub fn ask<T: Send + 'static>(
        &self,
        work: impl FnOnce(&HeapExplorer) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let (answer, answered) = mpsc::channel();
        let job: Job = Box::new(move |explorer| drop(answer.send(explorer.map_err(Failure::clone).and_then(work))));
        // If the thread has ended, the job is dropped, and waiting for its answer fails.
        let _ = self.jobs.send(job);
        answered.recv()?
    }
}

fn ask(session: &Session, question: &Question, work: fn(&HeapExplorer, &Question) -> Answer) -> Answer {
    let keeper = session.heaps.get(question.number("heap")?.unwrap_or(0));
    let question = question.clone();
    keeper.ok_or_else(|| Failure::Empty("no such heap dump is open".into()))?.ask(move |heap| work(heap, &question))
}

pub fn report(session: &Session, question: &Question) -> Answer {
    ask(session, question, |explorer, _| {
        let (HeapReport { totals, retainers, weakly_held, notes, .. }, values) = (explorer.report(), explorer.values);
        json(
            json!({ "totals": totals, "retainers": retainers, "weaklyHeld": weakly_held, "notes": notes, "values": values }),
        )
    })
}

pub fn classes(session: &Session, question: &Question) -> Answer {
    ask(session, question, |explorer, question| json(explorer.classes(&question.window()?)))
}

pub fn children(session: &Session, question: &Question) -> Answer {
    ask(session, question, |explorer, question| json(explorer.children(question.text("address"), &question.window()?)?))
}

pub fn instances(session: &Session, question: &Question) -> Answer {
    ask(session, question, |explorer, question| {
        json(explorer.instances(question.required("class")?, &question.window()?)?)
    })
}

pub fn treemap(session: &Session, question: &Question) -> Answer {
    ask(session, question, |explorer, question| {
        let smallest = question.number::<f64>("smallest")?.unwrap_or(0.0005).max(SMALLEST_TILE);
        let depth = question.number("depth")?.unwrap_or(6).min(DEEPEST_TREEMAP);
        json(explorer.treemap(question.text("address"), smallest, depth)?)
    })
}

pub fn object(session: &Session, question: &Question) -> Answer {
    ask(session, question, |explorer, question| {
        json(explorer.object(question.required("address")?, question.number("limit")?.unwrap_or(100).min(MOST_ROWS))?)
    })
}

pub fn paths(session: &Session, question: &Question) -> Answer {
    ask(session, question, |explorer, question| {
        json(json!({ "paths": explorer.heap.paths(question.required("target")?)? }))
    })
}

pub fn threads(session: &Session, question: &Question) -> Answer {
    ask(session, question, |explorer, _| json(json!({ "threads": explorer.heap.threads() })))
}

pub fn loaders(session: &Session, question: &Question) -> Answer {
    ask(session, question, |explorer, _| json(explorer.heap.loaders()))
}

pub fn waste(session: &Session, question: &Question) -> Answer {
    ask(session, question, |explorer, _| json(explorer.heap.waste(explorer.values, WASTE_ROWS)))
}
