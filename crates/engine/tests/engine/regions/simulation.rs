//! Random histories of writes, reads, expiry, lag, outages, failovers and splits, each checked
//! against what its consistency level promises. `SIMULATION_SEEDS=10000` runs that many.
//!
//! Every write is a batch that gives items `a` and `b` of one key the next version, or deletes both.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use cosmolite_engine::*;
use cosmolite_model::SessionToken;
use serde_json::json;

use super::*;

const NAMES: [&str; 3] = [WEST, EAST, NORTH];
const KEYS: usize = 4;
const STEPS: usize = 120;
const BOUND: StalenessBound = StalenessBound { writes: 4, seconds: 6 };

/// An acknowledged write.
#[derive(Clone, Copy, Debug)]
struct Write {
    /// `None` deletes.
    version: Option<u64>,
    lsn: u64,
    second: u32,
    expires_at: Option<u32>,
}

/// A client that carries its session token from region to region.
#[derive(Default)]
struct Session {
    /// For each key, the newest token and the highest version that it has seen.
    seen: BTreeMap<usize, (SessionToken, u64)>,
}

struct Simulation {
    f: Fixture,
    random: fastrand::Rng,
    level: Consistency,
    multi_write: bool,
    /// For each key, the writes that no failover has lost.
    writes: [Vec<Write>; KEYS],
    lost_changes: usize,
    last_version: u64,
    sessions: [Session; 2],
    /// The highest LSN that each region's first replica has shown for each key.
    reached: BTreeMap<(&'static str, usize), u64>,
    /// With several write regions, the last version of key 0 that each has taken since a forced failover.
    taken: BTreeMap<&'static str, u64>,
}

#[test]
fn every_history_keeps_the_promises_of_its_level() {
    let seeds = std::env::var("SIMULATION_SEEDS").map_or(90, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let mut simulation = Simulation::new(seed);
        let history = std::panic::AssertUnwindSafe(|| simulation.run());
        assert!(std::panic::catch_unwind(history).is_ok(), "seed {seed}");
    }
}

impl Simulation {
    fn new(seed: u64) -> Self {
        // The nine modes are the five levels with one write region, and all but Strong with three.
        let (level, multi_write) = (Consistency::ALL[seed as usize % 9 % 5], seed % 9 >= 5);
        let policy = json!({ "mode": "LastWriterWins", "conflictResolutionPath": "/version" });
        let f =
            regions(json!({ "defaultTtl": -1, "conflictResolutionPolicy": policy }), |config| {
                config.consistency = level;
                (config.regions.multi_write, config.regions.staleness_bound) = (multi_write, BOUND);
                let stale_reads = StaleReads { share: 0.3, lag: Duration::from_secs(2), seed };
                config.regions.stale_reads = (seed / 9 % 2 == 1).then_some(stale_reads);
            });
        let (writes, sessions, reached, taken) = Default::default();
        let random = fastrand::Rng::with_seed(seed);
        Self {
            f,
            random,
            level,
            multi_write,
            writes,
            lost_changes: 0,
            last_version: 0,
            sessions,
            reached,
            taken,
        }
    }

    fn run(&mut self) {
        for _ in 0..STEPS {
            let (name, key, session) =
                (NAMES[self.random.usize(..3)], self.random.usize(..KEYS), self.random.usize(..2));
            match self.random.u8(..100) {
                0..32 => self.write(name, key, session),
                32..68 => self.read(name, key, session),
                68..84 => self.f.advance(self.random.u64(1..5)),
                84..87 => self.f.set_up(name, false),
                87..92 => self.f.set_up(name, true),
                92..94 => drop(self.f.fail_over(name, false)),
                94..96 => self.force_failover(name),
                96..98 => {
                    let lag = Duration::from_secs(self.random.u64(..9));
                    self.f
                        .account
                        .change_regions(&RegionChange::SetLag { name: name.into(), lag })
                        .unwrap();
                }
                _ => drop(self.f.account.split(&path(), None).unwrap()),
            }
        }
        self.check_convergence();
    }

    fn client(&self, name: &str, key: usize, session: usize) -> Client<'_> {
        let mut client = self.f.at(name);
        client.context.session_token =
            self.sessions[session].seen.get(&key).map(|(token, _)| token.to_string());
        client
    }

    fn write(&mut self, name: &'static str, key: usize, session: usize) {
        // Key 0 is only ever overwritten, so its versions can be followed across write regions.
        let (deletes, ttl) =
            (key > 0 && self.random.u8(..5) == 0, (key > 1).then(|| self.random.u32(1..15)));
        self.last_version += 1;
        let action = |id: &str| match deletes {
            true => ItemAction::Delete { name: id.into() },
            false => {
                let ttl = ttl.map_or(-1, i64::from);
                ItemAction::Upsert {
                    body: body(
                        json!({ "id": id, "pk": key, "version": self.last_version, "ttl": ttl }),
                    ),
                }
            }
        };
        let entries = ["a", "b"].map(|id| BatchEntry {
            key: None,
            operation: action(id).into(),
            minimal: true,
        });
        let batch = Batch { mode: BatchMode::Atomic, scope: scope(key), entries: entries.into() };
        let topology = self.f.account.topology();
        let region = topology.named(name).unwrap();
        let is_bounded = self.level == Consistency::BoundedStaleness && region.id == topology.hub;
        let answer = self.client(name, key, session).data(DataCall::Batch(batch));
        match answer.code() {
            (200, _) => assert!(region.is_up() && (self.multi_write || region.id == topology.hub)),
            (207, _) => return assert!(deletes),
            (403, Some(3)) => return assert!(!self.multi_write && region.id != topology.hub),
            (404, Some(1002)) => {
                return assert!(self.multi_write && self.level == Consistency::Session);
            }
            (429, Some(3074)) => return assert!(is_bounded),
            (503, _) => return assert!(!region.is_up() || self.level == Consistency::Strong),
            other => panic!("a write got {other:?}"),
        }
        let second = self.f.account.clock().now;
        if is_bounded && !self.multi_write {
            self.check_staleness(key, answer.lsn(), second);
        }
        if self.multi_write && key == 0 {
            self.taken.insert(name, self.last_version);
        }
        let version = (!deletes).then_some(self.last_version);
        self.writes[key].push(Write {
            version,
            lsn: answer.lsn(),
            second,
            expires_at: ttl.map(|ttl| second + ttl),
        });
        self.note(session, key, &answer, self.last_version);
    }

    /// The write with this LSN was accepted, so no region that is up had reached either bound.
    fn check_staleness(&self, key: usize, lsn: u64, now: u32) {
        for name in NAMES {
            let answer = self.f.at(name).feed(scope(key));
            if answer.status() == 200 {
                assert!(lsn - answer.lsn() <= BOUND.writes, "{name} is too many writes behind");
                let oldest = self.writes[key].iter().find(|write| write.lsn > answer.lsn());
                assert!(
                    oldest.is_none_or(|write| now - write.second < BOUND.seconds),
                    "{name} is too long behind"
                );
            }
        }
    }

    fn read(&mut self, name: &'static str, key: usize, session: usize) {
        let topology = self.f.account.topology();
        let (region, answer) =
            (topology.named(name).unwrap(), self.client(name, key, session).feed(scope(key)));
        match answer.code() {
            (200, _) => assert!(region.is_up()),
            (404, Some(1002)) => {
                return assert!(
                    self.level == Consistency::Session
                        && (self.multi_write || region.id != topology.hub)
                );
            }
            (503, _) => return assert!(!region.is_up()),
            other => panic!("a read got {other:?}"),
        }
        let version = version_in(&answer);
        if self.multi_write {
            assert!(
                version.is_none() || self.writes[key].iter().any(|write| write.version == version)
            );
        } else {
            assert_eq!(
                version,
                self.version_at(key, answer.lsn()),
                "a read shows the log up to its LSN"
            );
        }
        if self.level == Consistency::Strong {
            assert_eq!(version, self.version_at(key, u64::MAX), "a Strong read misses a write");
        }
        if topology.stale_reads.is_none() || self.level >= Consistency::BoundedStaleness {
            let before = self.reached.insert((name, key), answer.lsn());
            assert!(before <= Some(answer.lsn()), "a region went back");
            let taken = self.taken.get(name).copied().filter(|_| key == 0);
            assert!(version >= taken, "a region lost its own write");
        }
        if let Some((token, seen)) =
            self.sessions[session].seen.get(&key).filter(|_| self.level == Consistency::Session)
        {
            assert!(answer.lsn().cast_signed() >= token.global_lsn, "a token fell");
            // A satellite shows its own tentative write over a newer one, until the hub has judged it.
            let may_hide = self.multi_write && (key > 0 || self.unconfirmed_or_on_its_way());
            assert!(
                may_hide || version.is_none_or(|version| version >= *seen),
                "a session went back"
            );
            assert!(key > 0 || *seen == 0 || version.is_some(), "a session lost its item");
        }
        self.note(session, key, &answer, version.unwrap_or(0));
    }

    fn unconfirmed_or_on_its_way(&self) -> bool {
        self.f
            .account
            .stats()
            .regions
            .iter()
            .any(|it| it.unconfirmed_writes + it.incoming_writes > 0)
    }

    /// Merges a token as SDKs do.
    fn note(&mut self, session: usize, key: usize, answer: &Answer, version: u64) {
        let mut token = answer.0.receipt.session_token().unwrap();
        let (old, seen) = self.sessions[session].seen.remove(&key).unwrap_or((token.clone(), 0));
        assert!(token.version >= old.version);
        let ids = |token: &SessionToken| Vec::from_iter(token.regional.iter().map(|(id, _)| *id));
        assert!(
            token.version > old.version || ids(&token) == ids(&old),
            "one version has two sets of regions"
        );
        token.global_lsn = token.global_lsn.max(old.global_lsn);
        for (id, lsn) in &mut token.regional {
            *lsn = old
                .regional
                .iter()
                .filter(|(same, _)| same == id)
                .fold(*lsn, |high, (_, it)| high.max(*it));
        }
        self.sessions[session].seen.insert(key, (token, seen.max(version)));
    }

    fn version_at(&self, key: usize, lsn: u64) -> Option<u64> {
        let write = self.writes[key].iter().rfind(|write| write.lsn <= lsn)?;
        write
            .version
            .filter(|_| write.expires_at.is_none_or(|second| self.f.account.clock().now < second))
    }

    fn force_failover(&mut self, name: &str) {
        let mut quorum_reader = self.f.at(name);
        quorum_reader.context.read_strategy = Some(ReadStrategy::LatestCommitted);
        let reached: Vec<_> = (0..KEYS).map(|key| quorum_reader.feed(scope(key))).collect();
        if self.f.fail_over(name, true).is_err() {
            return assert_eq!(reached[0].status(), 503);
        }
        for (writes, reached) in self.writes.iter_mut().zip(reached).filter(|_| !self.multi_write) {
            let lost = writes.extract_if(.., |write| write.lsn > reached.lsn()).count();
            assert!(lost == 0 || self.level != Consistency::Strong, "a Strong write was lost");
            self.lost_changes += 2 * lost;
        }
        self.taken.clear();
        // Tokens stay valid, but what they stood for may be gone.
        self.sessions
            .iter_mut()
            .flat_map(|session| session.seen.values_mut())
            .for_each(|(_, seen)| *seen = 0);
    }

    fn check_convergence(&self) {
        NAMES.into_iter().for_each(|name| self.f.set_up(name, true));
        self.f.advance(30);
        let states = NAMES.map(|name| serde_json::to_string(&self.f.at(name).items()).unwrap());
        assert_eq!(BTreeSet::from(states).len(), 1, "the regions differ");
        let last = |key| version_in(&self.f.at(WEST).feed(scope(key)));
        if self.multi_write {
            assert_eq!(
                last(0),
                self.writes[0].last().and_then(|write| write.version),
                "the last writer lost"
            );
        } else {
            (0..KEYS).for_each(|key| assert_eq!(last(key), self.version_at(key, u64::MAX)));
        }
        assert_eq!(
            self.f.conflicts().len(),
            self.lost_changes,
            "the feed has each lost change and no other"
        );
        assert!(!self.unconfirmed_or_on_its_way());
    }
}

fn scope(pk: usize) -> Scope {
    Scope::of_key(key(&json!(pk)))
}

fn version_in(answer: &Answer) -> Option<u64> {
    match &answer.rows()[..] {
        [] => None,
        [a, b] if a["version"] == b["version"] => a["version"].as_u64(),
        torn => panic!("part of a transaction: {torn:?}"),
    }
}
