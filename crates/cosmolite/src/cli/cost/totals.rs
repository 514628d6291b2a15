//! What a run has cost, line by line.

use std::collections::BTreeMap;

use anyhow::Result;
use cosmolite_engine::Charge;
use http::Method;
use serde::Deserialize;

use crate::cli::client::Client;

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Heading {
    /// This is `DB/CONTAINER`.
    pub(super) container: String,
    pub(super) operation: String,
    /// The shape of a query. It is empty for any other operation.
    pub(super) query: String,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Amount {
    pub(super) count: u64,
    pub(super) charge: Charge,
    pub(super) scanned: bool,
}

#[derive(Default)]
pub(super) struct Totals {
    pub(super) lines: BTreeMap<Heading, Amount>,
}

#[derive(Deserialize)]
struct Reply {
    costs: Vec<Line>,
}

#[derive(Deserialize)]
struct Line {
    database: String,
    container: String,
    operation: String,
    query: Option<String>,
    count: u64,
    charge: f64,
    scans: u64,
}

impl Totals {
    pub(super) async fn fetch(client: &Client) -> Result<Self> {
        let Reply { costs } = client.control(Method::GET, "costs", None).await?;
        let entry = |Line { database, container, operation, query, count, charge, scans }| {
            let (container, query) = (format!("{database}/{container}"), query.unwrap_or_default());
            let amount = Amount { count, charge: Charge::from_ru(charge), scanned: scans > 0 };
            (Heading { container, operation, query }, amount)
        };
        Ok(Self { lines: costs.into_iter().map(entry).collect() })
    }

    pub(super) fn charge(&self) -> Charge {
        self.lines.values().map(|amount| amount.charge).sum()
    }

    /// The charge of each operation on each container, whatever its queries.
    pub(super) fn by_operation(&self) -> BTreeMap<(&str, &str), Charge> {
        let mut sums = BTreeMap::<_, Charge>::new();
        for (heading, amount) in &self.lines {
            *sums.entry((&*heading.container, &*heading.operation)).or_default() += amount.charge;
        }
        sums
    }

    pub(super) fn scanning(&self) -> impl Iterator<Item = &Heading> {
        self.lines.iter().filter(|(_, amount)| amount.scanned).map(|(heading, _)| heading)
    }
}
