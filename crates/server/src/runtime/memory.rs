//! One bound on the memory of request bodies and unread replies, over every connection.
//!
//! Nobody waits for room, since bodies that are half read could all wait for each other. When room
//! runs out, it is taken from the clients that have kept the server waiting too long. If that is
//! not enough, the newcomer gets a 429.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::Instant;

const TOTAL_BYTES: usize = 512 * 1024 * 1024;
/// This part of the total is kept for small messages, and for replies to writes, which cannot be
/// asked for again.
const RESERVE_BYTES: usize = 64 * 1024 * 1024;
const SMALL_BYTES: usize = 64 * 1024;
/// A message up to this size is not counted, so that the usual request takes no lock. The limits
/// on connections and on requests in flight bound those.
const UNCOUNTED_BYTES: usize = 8 * 1024;
/// A client has this long to send a body or read a reply before its room may be taken.
const GRACE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(crate) struct MemoryBudget(Mutex<Ledger>);

#[derive(Default)]
struct Ledger {
    used_bytes: usize,
    last_id: u64,
    /// The order of the ids is that of `since`.
    entries: BTreeMap<u64, LedgerEntry>,
}

struct LedgerEntry {
    bytes: usize,
    since: Instant,
    /// This is `None` once the server, and not the client, is the one to act.
    awaited: Option<Client>,
}

impl Ledger {
    /// Evicts slow clients, oldest first, until `bytes` more fit under `limit`. Their room counts
    /// as free at once, since their tasks drop it as soon as they wake.
    fn make_room(&mut self, bytes: usize, limit: usize) -> bool {
        while self.used_bytes + bytes > limit {
            let mut overdue = self.entries.iter().take_while(|(_, it)| it.since.elapsed() >= GRACE);
            let slowest = overdue.find_map(|(id, entry)| Some((*id, entry.awaited.as_ref()?)));
            let Some((id, client)) = slowest else { return false };
            client.0.eviction.notify_one();
            self.remove(id);
        }
        true
    }

    fn remove(&mut self, id: u64) {
        self.used_bytes -= self.entries.remove(&id).map_or(0, |entry| entry.bytes);
    }
}

/// Someone who can keep the server waiting: a connection, or one body that is arriving.
#[derive(Clone)]
pub(crate) struct Client(Arc<ClientState>);

struct ClientState {
    budget: Arc<MemoryBudget>,
    eviction: Notify,
}

impl Client {
    pub(crate) fn new(budget: &Arc<MemoryBudget>) -> Self {
        Self(Arc::new(ClientState { budget: Arc::clone(budget), eviction: Notify::new() }))
    }

    /// Returns a client of the same budget that is evicted on its own.
    pub(crate) fn sibling(&self) -> Self {
        Self::new(&self.0.budget)
    }

    /// Completes when the client must give up all that it holds.
    pub(crate) async fn evicted(&self) {
        self.0.eviction.notified().await;
    }

    /// Returns an empty lease, for a body that is about to arrive.
    pub(crate) fn lease(&self) -> Lease {
        Lease { client: self.clone(), id: None }
    }

    /// Counts a body that has arrived whole, until it is dropped. `None` if there is no room.
    pub(crate) fn hold_request(&self, body: Bytes) -> Option<Bytes> {
        if body.len() <= UNCOUNTED_BYTES { Some(body) } else { self.lease().complete(body) }
    }

    /// Counts a reply until the transport has sent it. `None` if there is no room.
    pub(crate) fn hold_reply(&self, body: Bytes) -> Option<Bytes> {
        let limit = limit_for(body.len());
        self.hold_under(body, limit)
    }

    /// Counts the reply to a write, which no refusal may replace. With even the reserve spent, the
    /// client is evicted, and so learns that the outcome is unknown.
    pub(crate) fn hold_confirmation(&self, body: Bytes) -> Bytes {
        self.hold_under(body.clone(), TOTAL_BYTES).unwrap_or_else(|| {
            self.0.eviction.notify_one();
            body
        })
    }

    fn hold_under(&self, body: Bytes, limit: usize) -> Option<Bytes> {
        if body.len() <= UNCOUNTED_BYTES {
            return Some(body);
        }
        let mut lease = self.lease();
        lease.grow_under(body.len(), limit).then(|| lease.attach(body))
    }
}

/// The room that one message takes. Dropping the lease frees it.
pub(crate) struct Lease {
    client: Client,
    /// This is `None` while the message is too small to count.
    id: Option<u64>,
}

impl Lease {
    /// Says whether there is room for the message to have this many bytes.
    pub(crate) fn grow_to(&mut self, bytes: usize) -> bool {
        bytes <= UNCOUNTED_BYTES || self.grow_under(bytes, limit_for(bytes))
    }

    /// Ties the lease to a body that has arrived whole, which is then safe from eviction.
    pub(crate) fn complete(mut self, body: Bytes) -> Option<Bytes> {
        if !self.grow_to(body.len()) {
            return None;
        }
        let Some(id) = self.id else { return Some(body) };
        self.client.0.budget.0.lock().entries.get_mut(&id)?.awaited = None;
        Some(self.attach(body))
    }

    fn grow_under(&mut self, bytes: usize, limit: usize) -> bool {
        let ledger = &mut *self.client.0.budget.0.lock();
        let id = *self.id.get_or_insert_with(|| {
            let (since, awaited) = (Instant::now(), Some(self.client.clone()));
            ledger.last_id += 1;
            ledger.entries.insert(ledger.last_id, LedgerEntry { bytes: 0, since, awaited });
            ledger.last_id
        });
        // An entry that is missing has been evicted, perhaps by this very call.
        let Some(entry) = ledger.entries.get(&id) else { return false };
        let more = bytes.saturating_sub(entry.bytes);
        let has_room = more == 0 || ledger.make_room(more, limit);
        let Some(entry) = ledger.entries.get_mut(&id).filter(|_| has_room) else { return false };
        entry.bytes += more;
        ledger.used_bytes += more;
        true
    }

    fn attach(self, body: Bytes) -> Bytes {
        Bytes::from_owner(LeasedBytes { body, _lease: self })
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(id) = self.id {
            self.client.0.budget.0.lock().remove(id);
        }
    }
}

struct LeasedBytes {
    body: Bytes,
    _lease: Lease,
}

impl AsRef<[u8]> for LeasedBytes {
    fn as_ref(&self) -> &[u8] {
        &self.body
    }
}

fn limit_for(bytes: usize) -> usize {
    if bytes <= SMALL_BYTES { TOTAL_BYTES } else { TOTAL_BYTES - RESERVE_BYTES }
}

#[cfg(test)]
mod tests {
    use tokio::time::{advance, timeout};

    use super::*;

    const LARGE_BYTES: usize = TOTAL_BYTES - RESERVE_BYTES;

    fn body(bytes: usize) -> Bytes {
        vec![0; bytes].into()
    }

    async fn is_evicted(client: &Client) -> bool {
        timeout(Duration::ZERO, client.evicted()).await.is_ok()
    }

    fn filling(client: &Client, bytes: usize) -> Lease {
        let mut lease = client.lease();
        assert!(lease.grow_to(bytes));
        lease
    }

    #[tokio::test(start_paused = true)]
    async fn the_reserve_is_for_small_messages_and_replies_to_writes() {
        let client = Client::new(&Arc::default());
        let full = filling(&client.sibling(), LARGE_BYTES);
        assert!(client.hold_request(body(SMALL_BYTES + 1)).is_none());
        assert!(client.hold_reply(body(SMALL_BYTES + 1)).is_none());
        assert!(client.hold_reply(body(SMALL_BYTES)).is_some());

        let confirmation = client.hold_confirmation(body(RESERVE_BYTES));
        assert!(client.hold_reply(body(UNCOUNTED_BYTES + 1)).is_none());
        assert!(client.hold_reply(body(UNCOUNTED_BYTES)).is_some());
        assert!(!is_evicted(&client).await);
        client.hold_confirmation(body(SMALL_BYTES));
        assert!(is_evicted(&client).await);

        drop((full, confirmation));
        assert_eq!(client.0.budget.0.lock().used_bytes, 0);
    }

    #[tokio::test(start_paused = true)]
    async fn room_is_taken_from_the_slowest_client_only_when_it_is_needed() {
        let newcomer = Client::new(&Arc::default());
        let [served, slowest, slow] = [(); 3].map(|()| newcomer.sibling());
        let _in_hand = served.hold_request(body(SMALL_BYTES)).unwrap();
        let mut lost = filling(&slowest, LARGE_BYTES / 2);
        let _kept = filling(&slow, LARGE_BYTES / 2 - SMALL_BYTES);
        assert!(newcomer.hold_reply(body(1 << 20)).is_none());

        advance(GRACE).await;
        assert!(!is_evicted(&slowest).await);
        assert!(newcomer.hold_reply(body(1 << 20)).is_some());
        let evicted = [is_evicted(&served).await, is_evicted(&slowest).await];
        assert_eq!((evicted, is_evicted(&slow).await), ([false, true], false));
        assert!(!lost.grow_to(LARGE_BYTES / 2));
    }
}
