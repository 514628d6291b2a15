//! Throughput buckets: caps on the share of an offer that some requests may use.

use cosmolite_model::limits::THROUGHPUT_BUCKETS_MAX;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Charge, Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Bucket {
    pub(super) id: u8,
    max_throughput_percentage: u8,
    /// It takes the requests that name no bucket.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    is_default_bucket: Option<bool>,
}

impl Bucket {
    pub(super) fn parse_all(listed: &Value) -> Result<Vec<Self>> {
        let is_sound = |all: &Vec<Self>| {
            all.iter().all(|it| (1..=THROUGHPUT_BUCKETS_MAX).contains(&it.id))
                && all.iter().all(|it| (1..=100).contains(&it.max_throughput_percentage))
                && all.iter().map(|it| it.id).all_unique()
                && all.iter().filter(|it| it.is_default()).count() <= 1
        };
        Vec::deserialize(listed).ok().filter(is_sound).ok_or_else(|| {
            Error::invalid_input(format!(
                "each of 'throughputBuckets' needs an id of its own from 1 to \
                 {THROUGHPUT_BUCKETS_MAX} and a maxThroughputPercentage from 1 to 100, and only one \
                 can be the default"
            ))
        })
    }

    /// The bucket of a request. One that names a bucket which is not there has no cap.
    pub(super) fn for_request(all: &[Self], named: Option<u8>) -> Option<Self> {
        all.iter().copied().find(|it| named.map_or(it.is_default(), |id| id == it.id))
    }

    pub(super) fn share_of(self, rate: Charge) -> Charge {
        let percent = u64::from(self.max_throughput_percentage);
        Charge::from_hundredths((rate.hundredths() * percent / 100).max(1))
    }

    fn is_default(self) -> bool {
        self.is_default_bucket == Some(true)
    }
}
