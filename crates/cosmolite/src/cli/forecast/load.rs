//! What the requests of each hour ask of a container's partitions, and what they leave the purge.

use cosmolite_engine::{Charge, Sizing};

use super::samples::Charges;
use super::workload::Container;

/// At most this many kinds of second are told apart. Cheaper operations count by their average.
const KINDS_OF_SECOND_MAX: usize = 32;
/// A rate this near to a whole number is that number, and not a product's rounding error.
const EPSILON: f64 = 1e-9;

#[derive(Clone, Copy)]
pub(super) struct Hour {
    /// The average RU/s of requests, over all partitions.
    pub(super) request_ru: f64,
    /// What they spend in the busiest second, over all partitions.
    pub(super) peak: Charge,
    /// What they spend of the hot key's partition in that second.
    pub(super) busiest: Charge,
    /// That, and the same for any other partition. The second pair counts only the writes, which
    /// are all that a further region pays for.
    pub(super) own_peaks: [[Charge; 2]; 2],
    /// The average RU/s by which they pass the budgets.
    pub(super) excess_ru: f64,
    /// For the hot key's partition and for any other, the items that may expire each second in the
    /// whole container if that partition's purge is to keep up.
    pub(super) purge_rates: [f64; 2],
}

/// The share of the keys' operations, and so of the items, that the hot key's partition has.
pub(super) fn hot_share(container: &Container, sizing: Sizing) -> f64 {
    container.hot_key_share + (1.0 - container.hot_key_share) / sizing.partitions() as f64
}

/// There is one for each of these factors of the container's rates.
pub(super) fn hours(
    container: &Container,
    charges: &Charges,
    sizing: Sizing,
    factors: &[f64],
) -> Vec<Hour> {
    let (partitions, hot_share) = (sizing.partitions() as f64, hot_share(container, sizing));
    let other_share = (1.0 - container.hot_key_share) / partitions;
    let whole = streams(container, charges, 1.0, partitions, partitions);
    let [hot, other] =
        [hot_share, other_share].map(|it| streams(container, charges, it, 1.0, partitions));
    let writes = [hot_share, other_share].map(|share| writes(container, charges, share));
    let hour = |&factor: &f64| {
        let peak = |streams: &Vec<Stream>| busiest_second(streams, factor * container.burst);
        let [hot_seconds, other_seconds] = [&hot, &other].map(|it| seconds(it, factor));
        let purged = |load| sizing.purged_per_second(load, charges.delete);
        let excess = |load: Charge| load.saturating_sub(sizing.budget()).as_ru();
        let hot_rate = average(&hot_seconds, purged) / hot_share;
        let other_rate = average(&other_seconds, purged) / other_share;
        Hour {
            request_ru: whole.iter().map(|it| it.per_second * factor * it.ru).sum(),
            peak: peak(&whole),
            busiest: peak(&hot),
            own_peaks: [[&hot, &other].map(peak), writes.each_ref().map(peak)],
            excess_ru: average(&hot_seconds, excess)
                + average(&other_seconds, excess) * (partitions - 1.0),
            purge_rates: [hot_rate, if hot_share < 1.0 - EPSILON { other_rate } else { hot_rate }],
        }
    };
    factors.iter().map(hour).collect()
}

/// Operations of one kind, evenly spaced.
struct Stream {
    per_second: f64,
    ru: f64,
}

fn writes(container: &Container, charges: &Charges, share: f64) -> Vec<Stream> {
    let rates = container.rates;
    [
        (rates.creates, charges.create),
        (rates.updates, charges.update),
        (rates.deletes, charges.delete),
    ]
    .map(|(rate, charge)| Stream { per_second: rate * share, ru: charge.as_ru() })
    .into()
}

/// The operations that reach `covered` partitions, which have that share of the keys' traffic.
/// The dearest come first.
fn streams(
    container: &Container,
    charges: &Charges,
    share: f64,
    covered: f64,
    partitions: f64,
) -> Vec<Stream> {
    let by_key = |per_second: f64, charge: Charge| Stream {
        per_second: per_second * share,
        ru: charge.as_ru(),
    };
    let mut streams = writes(container, charges, share);
    streams.push(by_key(container.rates.reads, charges.read));
    for (query, measured) in container.queries.iter().zip(&charges.queries) {
        let for_items = measured.charge.saturating_sub(measured.when_empty).as_ru();
        let in_one_partition = measured.when_empty.as_ru() + for_items / partitions;
        streams.push(match query.all_partitions {
            true => Stream { per_second: query.per_second, ru: in_one_partition * covered },
            false => by_key(query.per_second, measured.charge),
        });
    }
    streams.sort_by(|a, b| b.ru.total_cmp(&a.ru));
    streams
}

fn busiest_second(streams: &[Stream], factor: f64) -> Charge {
    let most = |stream: &Stream| (stream.per_second * factor - EPSILON).ceil() * stream.ru;
    Charge::from_ru(streams.iter().map(most).sum())
}

/// Each load that a second can have, after its likelihood. A rate of 2.5 gives seconds with 2
/// operations and seconds with 3. The purge cannot save what one leaves over, so they stay apart.
fn seconds(streams: &[Stream], factor: f64) -> Vec<(f64, f64)> {
    let mut seconds = vec![(1.0, 0.0)];
    for stream in streams {
        let rate = stream.per_second * factor;
        let (fewer, odds_of_more) = (rate.floor(), rate.fract());
        if odds_of_more == 0.0 || seconds.len() >= KINDS_OF_SECOND_MAX {
            seconds.iter_mut().for_each(|(_, load)| *load += rate * stream.ru);
            continue;
        }
        let both = |(likelihood, load): (f64, f64)| {
            let load = load + fewer * stream.ru;
            [
                (likelihood * (1.0 - odds_of_more), load),
                (likelihood * odds_of_more, load + stream.ru),
            ]
        };
        seconds = seconds.into_iter().flat_map(both).collect();
    }
    seconds
}

fn average(seconds: &[(f64, f64)], of_load: impl Fn(Charge) -> f64) -> f64 {
    seconds.iter().map(|&(likelihood, load)| likelihood * of_load(Charge::from_ru(load))).sum()
}
