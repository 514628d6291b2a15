//! The requests that are measured, each with the check of its answer.

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::client::{Connection, DOCS, key_header, range_header};
use crate::data::{self, BASKET_ITEMS, KEYS, PLACE_ITEMS, REGIONS};
use crate::load::{ROUNDS, floor_micros, in_rounds};
use crate::process::Server;

/// How much is stored, and how many requests of each kind take long enough to measure.
#[derive(Clone, Copy)]
pub(crate) struct Size {
    pub(crate) items: usize,
    pub(crate) ranges: usize,
    points: usize,
    queries: usize,
    scans: usize,
    pagings: usize,
}

impl Size {
    pub(crate) const PEER: Self =
        Self { items: 10_000, ranges: 1, points: 10_000, queries: 20, scans: 5, pagings: 1 };

    pub(crate) fn ours(items: usize, ranges: usize) -> Self {
        let (scans, pagings) = ((3_000_000 / items).max(ROUNDS), (500_000 / items).max(1));
        Self { items, ranges, points: 100_000, queries: 30_000, scans, pagings }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Measure {
    Create,
    Read,
    QueryOneKey,
    KeyAndFilter,
    QueryAllKeys,
    TwoFilters,
    Top,
    Count,
    Scan,
    Paging,
    Upsert,
    Words,
    Ranking,
    Places,
    ManyPaths,
}

impl Measure {
    /// Upserts come last, so that they pay for the indexes that the queries have built.
    pub(crate) const ORDINARY: [Self; 11] = [
        Self::Create,
        Self::Read,
        Self::QueryOneKey,
        Self::KeyAndFilter,
        Self::QueryAllKeys,
        Self::TwoFilters,
        Self::Top,
        Self::Count,
        Self::Scan,
        Self::Paging,
        Self::Upsert,
    ];
    pub(crate) const SEARCHES: [Self; 4] =
        [Self::Words, Self::Ranking, Self::Places, Self::ManyPaths];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Create => "Create",
            Self::Read => "Point read",
            Self::QueryOneKey => "Query of 10 rows, under one key",
            Self::KeyAndFilter => "One key and a broad filter, 10 rows",
            Self::QueryAllKeys => "Query of 10 rows, across all keys",
            Self::TwoFilters => "Two broad filters, 10 rows",
            Self::Top => "`ORDER BY` with `TOP 10`",
            Self::Count => "`COUNT` with an indexed filter",
            Self::Scan => "Scan with a string function",
            Self::Paging => "Paging through a whole `ORDER BY`",
            Self::Upsert => "Upsert, once those have built indexes",
            Self::Words => "`FullTextContains`, 10 rows",
            Self::Ranking => "`ORDER BY RANK` of a rare word, top 10",
            Self::Places => "`ST_DISTANCE`, 5 rows",
            Self::ManyPaths => "A filter on each of 35 paths in turn, 10 rows",
        }
    }

    /// The median microseconds of one operation, and its ratio to what `beside` measures.
    pub(crate) fn time(
        self,
        server: &Server,
        size: Size,
        beside: impl Fn() -> Result<f64>,
    ) -> Result<(f64, f64)> {
        let (warm_ups, count) = match self {
            Self::Create => (0, size.items),
            Self::Read => (1, size.points),
            Self::Upsert => (0, size.points),
            Self::Scan => (1, size.scans),
            Self::Paging => (0, size.pagings),
            Self::ManyPaths => (data::paths().len(), size.queries / size.ranges),
            _ => (1, size.queries / self.requests(size)),
        };
        // The first query builds its index.
        let mut connection = Connection::open(server.port)?;
        (0..warm_ups).try_for_each(|n| self.send(&mut connection, n, size))?;
        in_rounds(server, count, |it: &mut Connection, n| self.send(it, n, size), |_| beside())
    }

    pub(crate) fn run(self, server: &Server, floor: &Server, size: Size) -> Result<String> {
        let (micros, ratio) = self.time(server, size, || floor_micros(floor))?;
        let requests = self.requests(size) as f64;
        Ok(match self {
            Self::Scan | Self::Paging => format!("{:.2} µs an item", micros / size.items as f64),
            _ => format!("{:.0} µs, {:.1} × floor", micros / requests, ratio / requests),
        })
    }

    /// An SDK sends a query across keys to each key range.
    fn requests(self, size: Size) -> usize {
        use Measure::{Create, KeyAndFilter, QueryOneKey, Read, Upsert};
        if matches!(self, Create | Read | Upsert | QueryOneKey | KeyAndFilter) {
            1
        } else {
            size.ranges
        }
    }

    /// Sends the `n`th request of its kind, and checks the answer.
    pub(crate) fn send(self, it: &mut Connection, n: usize, size: Size) -> Result<()> {
        let items = size.items;
        // It hops about, so that the processor's caches do not flatter anyone.
        let chosen = if self == Self::Create { n } else { n * 104_729 % items };
        let (key, basket) = (data::key(chosen), chosen / BASKET_ITEMS);
        let category = data::category(chosen, items);
        let scopes = match self {
            Self::QueryOneKey | Self::KeyAndFilter => vec![key_header(key)],
            Self::Create | Self::Upsert => return write(it, self == Self::Upsert, chosen, items),
            Self::Read => return read(it, chosen),
            _ => (0..size.ranges).map(range_header).collect(),
        };
        let run_of = |len| Vec::from_iter((0..len).map(|at| chosen / len * len + at));
        let in_category = || {
            // These are the places, among the items of the key, that have the category.
            let places = (category..items / KEYS).step_by(items / KEYS / BASKET_ITEMS);
            places
                .map(|at| (at / BASKET_ITEMS * KEYS + key) * BASKET_ITEMS + at % BASKET_ITEMS)
                .collect()
        };
        let (filter, expected): (_, Vec<_>) = match self {
            Self::KeyAndFilter => {
                (format!("c.category = {category} AND c.pk = 'key-{key}'"), in_category())
            }
            Self::TwoFilters => {
                (format!("c.category = {category} AND c.depot = {key}"), in_category())
            }
            Self::Scan => (format!("LOWER(c.email) = 'customer{chosen}@example.com'"), run_of(1)),
            Self::Words => (
                format!("FullTextContains(c.note, '{}')", data::parcel(chosen)),
                run_of(BASKET_ITEMS),
            ),
            Self::Places => (
                format!("ST_DISTANCE(c.place, {}) < 100", data::point(chosen)),
                run_of(PLACE_ITEMS),
            ),
            Self::ManyPaths => {
                let paths = data::paths();
                let path = &paths[n % paths.len()];
                (format!("c.{path} = 'none' OR c.basket = {basket}"), run_of(BASKET_ITEMS))
            }
            Self::Top | Self::Count | Self::Paging | Self::Ranking => {
                return self.of_all(it, &scopes, chosen, items);
            }
            _ => (format!("c.basket = {basket}"), run_of(BASKET_ITEMS)),
        };
        let query = format!("SELECT * FROM c WHERE {filter}");
        same(it.all_rows(&scopes, &query, number_of)?, expected)
    }

    /// The queries whose answers from several key ranges must be merged.
    fn of_all(
        self,
        it: &mut Connection,
        scopes: &[String],
        chosen: usize,
        items: usize,
    ) -> Result<()> {
        let total = |row: &Value| Some(row["total"].as_u64()? as usize);
        match self {
            Self::Top => {
                let found =
                    it.all_rows(scopes, "SELECT TOP 10 * FROM c ORDER BY c.total DESC", total)?;
                ensure!(found.len() == 10 * scopes.len() && found[..10].is_sorted_by(|a, b| a > b));
                same(
                    found.into_iter().filter(|it| *it >= items - 10).collect(),
                    (items - 10..items).collect(),
                )
            }
            Self::Count => {
                let region = chosen % REGIONS;
                let query = format!("SELECT VALUE COUNT(1) FROM c WHERE c.region = {region}");
                let counts = it.all_rows(scopes, &query, |row| Some(row.as_u64()? as usize))?;
                same(vec![counts.iter().sum()], vec![(items - region).div_ceil(REGIONS)])
            }
            Self::Ranking => {
                let (parcel, basket) = (data::parcel(chosen), chosen / BASKET_ITEMS);
                let query = format!(
                    "SELECT TOP 10 * FROM c ORDER BY RANK FullTextScore(c.note, '{parcel}')"
                );
                let found = it.all_rows(scopes, &query, number_of)?;
                ensure!(
                    found.chunks(10).any(|best| best.iter().all(|n| n / BASKET_ITEMS == basket))
                );
                Ok(())
            }
            _ => {
                let found = it.all_rows(scopes, "SELECT * FROM c ORDER BY c.total", total)?;
                ensure!(found.chunk_by(|a, b| a < b).count() <= scopes.len(), "rows out of order");
                same(found, (0..items).collect())
            }
        }
    }
}

fn write(it: &mut Connection, is_upsert: bool, n: usize, items: usize) -> Result<()> {
    let headers = format!("{}x-ms-documentdb-is-upsert: {is_upsert}\r\n", key_header(data::key(n)));
    let body = data::item(n, items, is_upsert.into());
    let reply = it.send("POST", DOCS, &headers, &body)?;
    ensure!(reply.status == 201 || (is_upsert && reply.status == 200), "{}", reply.body);
    ensure!(reply.body.starts_with(&body[..body.len() - 1]), "{}", reply.body);
    Ok(())
}

fn read(it: &mut Connection, n: usize) -> Result<()> {
    let reply = it.send("GET", &format!("{DOCS}/order-{n}"), &key_header(data::key(n)), "")?;
    ensure!(reply.body.starts_with(&format!("{{\"id\":\"order-{n}\",")), "{}", reply.body);
    reply.expect(200).map(drop)
}

fn number_of(row: &Value) -> Option<usize> {
    row["id"].as_str()?.strip_prefix("order-")?.parse().ok()
}

/// `expected` is sorted.
fn same(mut found: Vec<usize>, expected: Vec<usize>) -> Result<()> {
    found.sort_unstable();
    ensure!(
        found == expected,
        "expected {:.200}, got {:.200}",
        format!("{expected:?}"),
        format!("{found:?}")
    );
    Ok(())
}
