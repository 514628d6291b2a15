//! What a running script can reach.

use std::sync::Arc;

use cosmolite_model::PropertyPath;
use cosmolite_model::limits::{OPERATION_MILLIS_MAX, PAGE_BYTES_MAX};
use cosmolite_model::{ChildKind, RidKind};

use crate::metering::cost;
use crate::ops::items::read_feed;
use crate::ops::query::PreparedQuery;
use crate::ops::txn::{Call, ItemOutcome, Lease, LogicalKey, Transaction, paging};
use crate::schema::Script;
use crate::store::{Item, View};
use crate::support::halt::{Attempt, Halt};
use crate::{
    Error, Invocation, ItemOperation, Name, Page, PageSize, Paging, QueryRequest, Result, Scope,
    ScriptHost, ScriptOperation, ScriptReply, ScriptRole, ScriptTimer, Status, substatus,
};

/// Past any of these three, calls are not accepted. The last second is for saving one's place.
const ACCEPTING_MILLIS_MAX: u64 = OPERATION_MILLIS_MAX - 1000;
const OPERATIONS_MAX: usize = 10_000;
const WRITTEN_BYTES_MAX: usize = 32 * 1024 * 1024;

/// The log travels in a header, and even at three bytes for one this fits the 16 KB of Node.js.
const LOG_BYTES_MAX: usize = 4096;
const SCAN_ROWS: usize = 256;

/// The transaction that a request's scripts share, and what they have used of their limits.
pub(super) struct Host<'c, 'a> {
    call: &'c mut Call<'a>,
    transaction: Transaction<'c>,
    timer: ScriptTimer,
    operations: usize,
    written_bytes: usize,
}

impl<'c, 'a> Host<'c, 'a> {
    pub(super) fn begin(call: &'c mut Call<'a>, lease: &'c Lease<'c>, key: LogicalKey) -> Self {
        let transaction = Transaction::begin(call, lease, key);
        let timer = call.shared.clock.script_timer();
        Self { call, transaction, timer, operations: 0, written_bytes: 0 }
    }

    /// Returns the body that the script set, if it set one.
    pub(super) fn run(&mut self, script: &Script, role: ScriptRole) -> Result<Option<String>> {
        let engine = self.call.script_engine()?;
        let invocation = Invocation {
            source: script.source.clone(),
            role,
            container: Arc::clone(&self.call.container.owner),
            usage: self.call.route.replica.read(|state| state.contents().usage),
            timer: self.timer.clone(),
            logs: self.call.script_log.is_some(),
        };
        self.call.spend(cost::SCRIPT_RUN);
        match engine.run(invocation, self)? {
            Some(body) if body.len() > PAGE_BYTES_MAX => Err(Error::new(
                Status::RequestEntityTooLarge,
                format!("The body that the script set is larger than {PAGE_BYTES_MAX} bytes."),
            )),
            body => Ok(body),
        }
    }

    /// Charges at once, so that a script which fails later still pays.
    pub(super) fn apply(&mut self, operation: &ItemOperation) -> Result<ItemOutcome> {
        let applied =
            self.transaction.apply(operation).map_err(|it| Halt::from(it).into_error())?;
        self.call.spend_on(&operation.action, &applied);
        applied.result
    }

    pub(super) fn look_up(&self, name: &Name) -> Attempt<Option<Arc<Item>>> {
        self.transaction.look_up(name)
    }

    pub(super) fn commit(self) -> Result<Option<u64>> {
        // The script may have run for seconds since the request was let in.
        self.call.shared.recorder.check_writable()?;
        self.transaction.commit(self.call)
    }

    fn accepts(&self) -> bool {
        self.operations < OPERATIONS_MAX
            && self.written_bytes < WRITTEN_BYTES_MAX
            && self.timer.elapsed_millis() < ACCEPTING_MILLIS_MAX
    }

    fn item(&mut self, operation: &ItemOperation) -> Result<ScriptReply> {
        let ItemOutcome { status, item } = self.apply(operation).map_err(reword)?;
        if operation.action.body().is_some() {
            self.written_bytes += item.document.size_bytes();
        }
        let has_body = matches!(status, Status::Ok | Status::Created);
        Ok(ScriptReply {
            body: has_body.then(|| self.shown(&item).as_str().to_owned()),
            continuation: None,
            not_modified: status == Status::NotModified,
        })
    }

    fn read_feed(&mut self, paging: &Paging) -> Result<Page> {
        let view = self.view()?;
        Ok(read_feed::page(self.call, &view, paging::first_number(paging)?, paging))
    }

    fn query(&mut self, request: QueryRequest) -> Attempt<Page> {
        let request =
            QueryRequest { scope: Scope::of_key(self.transaction.key().clone()), ..request };
        let definition = self.call.container.replica.definition();
        let query = PreparedQuery::new(self.call, &definition, &request)?;

        let view = self.view()?;
        if query.build_indexes(self.call, &view)? {
            self.transaction.forget_view();
        }
        let view = self.view()?;
        query.run(self.call, &view, &request.paging, Some(&self.timer))
    }

    fn scan(&mut self, first: u64) -> Result<Page> {
        let paging = Paging { size: PageSize::of(SCAN_ROWS), ..Paging::default() };
        let mut page = Page::empty(RidKind::Child(ChildKind::Item), None);
        for item in self.view()?.scan(first) {
            if !paging::has_room(&page, &paging) {
                break;
            }
            page.push_row(&format!("[{},{}]", item.number, self.shown(item).as_str()));
        }
        self.call.spend(cost::read(page.rows.len(), self.call.consistency()));
        Ok(page)
    }

    fn shown(&self, item: &Item) -> cosmolite_model::Document {
        crate::access::masked(&item.document, self.call.access.mask.as_deref())
    }

    fn view(&mut self) -> Result<View> {
        let view = self.transaction.view();
        self.call.access.check_keys(&view.keys)?;
        Ok(view)
    }
}

impl ScriptHost for Host<'_, '_> {
    fn perform(&mut self, operation: ScriptOperation) -> Option<Result<ScriptReply>> {
        if !self.accepts() {
            return None;
        }
        self.operations += 1;
        Some(match operation {
            ScriptOperation::Item(operation) => self.item(&operation),
            ScriptOperation::ReadFeed(paging) => self.read_feed(&paging).map(rows),
            ScriptOperation::Query(request) => {
                self.query(request).map(rows).map_err(Halt::into_error)
            }
            ScriptOperation::Scan { first } => self.scan(first).map(rows),
        })
    }

    fn key_paths(&self) -> &[PropertyPath] {
        &self.call.container.key.schema.paths
    }

    fn log(&mut self, text: &str) {
        if let Some(log) = &mut self.call.script_log {
            log.push_str(&text[..text.floor_char_boundary(LOG_BYTES_MAX - log.len())]);
        }
    }
}

fn rows(page: Page) -> ScriptReply {
    let body = Some(format!("[{}]", page.rows));
    ScriptReply { body, continuation: page.continuation, not_modified: false }
}

/// A script has no header for an item's key to differ from, so the service words this otherwise.
fn reword(error: Error) -> Error {
    if !error.is(Status::BadRequest, substatus::PARTITION_KEY_MISMATCH) {
        return error;
    }
    Error::bad_request(
        "Requests originating from scripts cannot reference partition keys other than the one for \
         which the client request was submitted.",
    )
}
