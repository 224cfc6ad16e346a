//! The answers to the last few questions.

use std::fmt::Debug;
use std::sync::{Arc, Mutex, MutexGuard};

type Slot<T> = Arc<Mutex<Option<Arc<T>>>>;

pub struct Recent<T> {
    /// Of the answers' sizes together.
    most: usize,
    size: fn(&T) -> usize,
    /// The latest is last.
    slots: Mutex<Vec<(String, Slot<T>)>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no panic under the lock")
}

impl<T> Recent<T> {
    pub fn keeping(most: usize) -> Self {
        Self::within(most, |_| 0)
    }

    /// Each question counts as one, and its answer as `size` more.
    pub fn within(most: usize, size: fn(&T) -> usize) -> Self {
        Self { most, size, slots: Mutex::default() }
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
        let size = |slot: &Slot<T>| 1 + slot.try_lock().ok().and_then(|it| it.as_deref().map(self.size)).unwrap_or(0);
        let mut sum = 0;
        let too_old = slots.iter().rposition(|(_, slot)| {
            sum += size(slot);
            sum > self.most
        });
        let dropped = too_old.map_or(0, |at| at + 1).min(slots.len() - 1);
        slots.drain(..dropped);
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
