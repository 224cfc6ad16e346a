//! The answers to the last few questions.

use std::fmt::Debug;
use std::sync::{Arc, Mutex, MutexGuard};

type Slot<T> = Arc<Mutex<Option<Arc<T>>>>;

pub struct Recent<T> {
    most: usize,
    /// The latest is last.
    slots: Mutex<Vec<(String, Slot<T>)>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no panic under the lock")
}

impl<T> Recent<T> {
    pub fn keeping(most: usize) -> Self {
        Self { most, slots: Mutex::default() }
    }

    /// Questions that print alike are the same. Whoever asks one that is being answered waits for that answer.
    pub fn get<E>(&self, question: impl Debug, answer: impl FnOnce() -> Result<T, E>) -> Result<Arc<T>, E> {
        let slot = self.slot(format!("{question:?}"));
        let mut slot = lock(&slot);
        Ok(match &*slot {
            Some(known) => known.clone(),
            None => slot.insert(Arc::new(answer()?)).clone(),
        })
    }

    fn slot(&self, key: String) -> Slot<T> {
        let mut slots = lock(&self.slots);
        let known = slots.iter().position(|(other, _)| *other == key);
        let slot = known.map(|at| slots.remove(at).1).unwrap_or_default();
        slots.push((key, slot.clone()));
        if slots.len() > self.most {
            slots.remove(0);
        }
        slot
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_answer_asked_for_longest_ago_goes_first() {
        let (recent, mut answered) = (Recent::keeping(2), Vec::new());
        for question in [1, 2, 1, 3, 1, 2] {
            let answer = || {
                answered.push(question);
                Ok::<_, ()>(question * 10)
            };
            assert_eq!(*recent.get(question, answer).unwrap(), question * 10);
        }
        assert_eq!(answered, [1, 2, 3, 2]);
    }
}
