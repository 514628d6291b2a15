//! The states of its source that a global secondary index has yet to catch up with.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::store::{Contents, Generation};

/// States share all that they have in common, so one costs what has changed since the last.
#[derive(Default)]
pub(crate) struct IndexFeed {
    /// The generations of the source and of the index. What is here holds only while those do.
    generations: Option<[Generation; 2]>,
    /// The state that the index shows, if that is known.
    applied: Option<Arc<Contents>>,
    /// Each state comes after the second in which the source had it.
    waiting: VecDeque<(u32, Arc<Contents>)>,
    /// The second in which the source was last looked at.
    seen_at: u32,
}

impl IndexFeed {
    /// Whether the last state that it was offered is this one.
    pub(crate) fn has_seen(&self, source: &Arc<Contents>, generations: [Generation; 2]) -> bool {
        let last = self.waiting.back().map(|(_, state)| state).or(self.applied.as_ref());
        self.generations == Some(generations) && last.is_some_and(|it| Arc::ptr_eq(it, source))
    }

    /// Notes a state whose changes were made in the second `made_at`, or else since the last look.
    /// After a restart or a restore it forgets all others, and the state is due at once.
    pub(crate) fn offer(
        &mut self,
        source: Arc<Contents>,
        generations: [Generation; 2],
        made_at: Option<u32>,
        now: u32,
    ) {
        if self.generations != Some(generations) {
            *self = Self { generations: Some(generations), ..Self::default() };
            self.waiting.push_back((0, source));
        } else if !self.has_seen(&source, generations) {
            self.waiting.push_back((made_at.unwrap_or(self.seen_at), source));
        }
        self.seen_at = now;
    }

    /// The latest state that the source had by that second, unless the index shows it already.
    pub(crate) fn due(&self, second: u32) -> Option<&Arc<Contents>> {
        self.waiting.iter().take_while(|(at, _)| *at <= second).last().map(|(_, state)| state)
    }

    /// Until [`Self::finish`], what the index shows counts as unknown.
    pub(crate) fn begin(&mut self) -> Option<Arc<Contents>> {
        self.applied.take()
    }

    /// The index now shows what was due by that second.
    pub(crate) fn finish(&mut self, second: u32) {
        while let Some((_, state)) = self.waiting.pop_front_if(|(at, _)| *at <= second) {
            self.applied = Some(state);
        }
    }
}
