//! What a container's requests have been like, in a fixed amount of memory.

use cosmolite_model::Epk;

use crate::{Charge, OperationCounts, QueryTraffic, Traffic};

const HOURS_PER_DAY: usize = 24;
/// A key with more than one in this many of the requests cannot be missed.
const KEYS_WATCHED: usize = 8;
const QUERIES_KEPT: usize = 8;
const QUERY_BYTES_MAX: usize = 8192;

#[derive(Clone, Debug, Default)]
pub(crate) struct TrafficCounters {
    operations: OperationCounts,
    /// The seconds of the first and the latest operation.
    span: Option<(u32, u32)>,
    by_hour: [u64; HOURS_PER_DAY],
    keys: HotKeys,
    /// Each has its text, by which it is found.
    queries: Vec<(String, QueryTraffic)>,
}

/// One page of a query.
pub(crate) struct QueryPage<'a> {
    pub(crate) text: &'a str,
    pub(crate) body: &'a [u8],
    pub(crate) is_first: bool,
    pub(crate) by_key: bool,
    pub(crate) items_loaded: u64,
}

impl TrafficCounters {
    /// `key` is the [`fingerprint`] of the request's partition key.
    pub(crate) fn record(&mut self, done: OperationCounts, key: Option<u64>, second: u32) {
        let count = done.total();
        if count == 0 {
            return;
        }
        self.operations += done;
        let (first, last) = self.span.get_or_insert((second, second));
        *last = second.max(*last);
        self.by_hour[(second.saturating_sub(*first) / 3600) as usize % HOURS_PER_DAY] += count;
        if let Some(key) = key {
            self.keys.record(key, count);
        }
    }

    pub(crate) fn record_query(&mut self, page: &QueryPage<'_>) {
        let has_room = self.queries.len() < QUERIES_KEPT && page.body.len() <= QUERY_BYTES_MAX;
        if has_room && self.queries.iter().all(|(text, _)| text != page.text) {
            let request = serde_json::from_slice(page.body).unwrap_or_default();
            let sample = QueryTraffic { request, by_key: page.by_key, runs: 0, items_loaded: 0 };
            self.queries.push((page.text.to_owned(), sample));
        }
        if let Some((_, query)) = self.queries.iter_mut().find(|(text, _)| text == page.text) {
            query.runs += u64::from(page.is_first);
            query.items_loaded += page.items_loaded;
        }
    }

    pub(crate) fn report(&self) -> Traffic {
        let seconds = self.span.map_or(0, |(first, last)| last - first + 1);
        let hours = (seconds.div_ceil(3600) as usize).min(HOURS_PER_DAY);
        Traffic {
            seconds,
            operations: self.operations,
            by_hour: self.by_hour[..hours].to_vec(),
            hot_key_share: self.keys.highest_share(),
            queries: self.queries.iter().map(|(_, query)| query.clone()).collect(),
        }
    }
}

/// Tells partition keys apart. They are hashes already, so folding their bytes is enough.
pub(crate) fn fingerprint(key: &Epk) -> u64 {
    let (words, rest) = key.as_bytes().as_chunks();
    let tail = rest.iter().fold(0, |tail, &byte| tail << 8 | u64::from(byte));
    words.iter().fold(tail, |folded, word| folded.rotate_left(7) ^ u64::from_le_bytes(*word))
}

/// The Space-Saving algorithm: a new key takes the place of the rarest, and inherits its count.
#[derive(Clone, Copy, Debug, Default)]
struct HotKeys([WatchedKey; KEYS_WATCHED]);

#[derive(Clone, Copy, Debug, Default)]
struct WatchedKey {
    key: u64,
    count: u64,
    inherited: u64,
}

impl HotKeys {
    fn record(&mut self, key: u64, count: u64) {
        if let Some(watched) = self.0.iter_mut().find(|it| it.key == key) {
            watched.count += count;
        } else if let Some(rarest) = self.0.iter_mut().min_by_key(|it| it.count) {
            *rarest = WatchedKey { key, count: rarest.count + count, inherited: rarest.count };
        }
    }

    /// It is never above the true share.
    fn highest_share(&self) -> f64 {
        let total: u64 = self.0.iter().map(|it| it.count).sum();
        let certain = self.0.iter().map(|it| it.count - it.inherited).max().unwrap_or_default();
        certain as f64 / total.max(1) as f64
    }
}

/// The busiest second of a container's requests.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Peak {
    second: u32,
    spent: Charge,
    pub(crate) highest: Charge,
    /// The most that had been spent of its second when a request came.
    pub(crate) highest_met: Charge,
}

impl Peak {
    pub(crate) fn record(&mut self, second: u32, charge: Charge) {
        if second > self.second {
            (self.second, self.spent) = (second, Charge::ZERO);
        }
        self.highest_met = self.highest_met.max(self.spent);
        self.spent += charge;
        self.highest = self.highest.max(self.spent);
    }
}

#[cfg(test)]
mod tests {
    use super::HotKeys;

    #[test]
    fn a_hot_key_stands_out_among_any_number_of_others() {
        let share = |key_of: fn(u64) -> u64| {
            let mut keys = HotKeys::default();
            (1..=10_000).for_each(|n| keys.record(key_of(n), 1));
            keys.highest_share()
        };
        assert_eq!(share(|n| if n % 5 == 0 { u64::MAX } else { n }), 0.2);
        assert_eq!(share(|n| n), 0.0001);
    }
}
