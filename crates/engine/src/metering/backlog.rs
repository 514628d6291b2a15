const GROWTH_SECS_BEFORE_WARNING: u32 = 60;

/// Watches the number of items that wait for the purge.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Backlog {
    items: usize,
    /// The second and the size from which it has not shrunk.
    growing_from: Option<(u32, usize)>,
    reported: bool,
}

impl Backlog {
    /// True when it has grown for a minute, and not again until it has been empty.
    pub(crate) fn deserves_warning(&mut self, items: usize, now: u32) -> bool {
        if items == 0 {
            *self = Self::default();
            return false;
        }
        if items < self.items {
            self.growing_from = None;
        }
        self.items = items;
        let (since, items_then) = *self.growing_from.get_or_insert((now, items));
        let has_grown =
            items > items_then && now.saturating_sub(since) >= GROWTH_SECS_BEFORE_WARNING;
        has_grown && !std::mem::replace(&mut self.reported, true)
    }
}

#[cfg(test)]
mod tests {
    use super::Backlog;

    fn warnings(sizes: impl Iterator<Item = usize>) -> Vec<u32> {
        let mut backlog = Backlog::default();
        let seconds = (0..).zip(sizes);
        seconds
            .filter(|&(now, size)| backlog.deserves_warning(size, now))
            .map(|(now, _)| now)
            .collect()
    }

    #[test]
    fn a_minute_of_growth_is_reported_once() {
        assert_eq!(warnings(1..200), [60]);
        assert_eq!(warnings((1..100).chain(0..100)), [60, 160]);
    }

    #[test]
    fn a_backlog_that_shrinks_is_not_reported() {
        assert!(warnings((1..200).rev()).is_empty());
    }
}
