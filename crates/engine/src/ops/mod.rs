//! The operations that clients ask for, and the one place that says which runs a request.
//!
//! | Module | Job |
//! |---|---|
//! | `txn` | Admission, key locks, transactions, patches and paging |
//! | `items`, `query` | Point operations, batches and feeds; queries |
//! | `scripts`, `metadata` | Stored procedures and triggers; everything but items |
//! | `replication` | Delivering writes between regions, and settling their conflicts |
//! | `secondary_index` | Copying a container's changes to its global secondary indexes |

mod items;
pub(crate) mod metadata;
mod query;
pub(crate) mod replication;
mod scripts;
pub(crate) mod secondary_index;
pub(crate) mod txn;

use std::sync::Arc;

pub(crate) use self::query::explain;
pub use self::txn::PreparedImport;
use self::txn::{Call, Route, routing};
pub(crate) use self::txn::{finish_import, import, prepare_import};
use crate::access::AccessScope;
use crate::catalog::{Catalog, Shared};
use crate::metering::cost;
use crate::support::halt::{Attempt, Halt};
use crate::{
    Consistency, ContainerPath, Context, DataCall, Error, MetadataCall, MetadataFeed, Operation,
    Outcome, ReadStrategy, Receipt, Reply, Request, Result, Status, Thread, Triggers, Yield,
    access, substatus,
};

pub(crate) fn attempt(shared: &Shared, request: &Request, thread: Thread) -> Result<Reply, Yield> {
    let mut catalog = shared.catalog();
    if catalog.secondary_indexes().next().is_some()
        && let Operation::Data { container, .. } = &request.operation
        && let Ok(container) = catalog.container(container)
    {
        secondary_index::catch_up(shared, &catalog, container, thread)?;
    }
    if catalog.properties.topology.is_replicated()
        && let Operation::Data { container, .. }
        | Operation::Metadata(MetadataCall {
            feed: MetadataFeed::Conflicts { container }, ..
        }) = &request.operation
        && let Ok(container) = catalog.container(container)
    {
        replication::catch_up(shared, container, thread)?;
        // That may have added to the conflict feed.
        catalog = shared.catalog();
    }
    let journal_position = catalog.resources_position.max(catalog.state_position);
    let mut receipt = Receipt { journal_position, ..Receipt::default() };
    let result = Halt::separate(dispatch(shared, &catalog, request, thread, &mut receipt))?;
    Ok(Reply { result, receipt })
}

/// Reads nothing, and says how far a key range has got.
pub(crate) fn barrier(
    shared: &Shared,
    path: &ContainerPath,
    range_id: u32,
    context: &Context,
) -> Reply {
    let catalog = shared.catalog();
    let mut receipt =
        Receipt { journal_position: catalog.resources_position, ..Receipt::default() };
    let result = access::routable(&catalog, path, context).and_then(|container| {
        // A client that finds the region behind asks again.
        replication::catch_up(shared, container, Thread::Io).ok();
        let hub = Route::hub(&catalog, container);
        let follower = context.region.and_then(|region| container.followers.of(region));
        let route = follower.as_deref().map_or(hub, |it| Route {
            region: it.site.region,
            follower: Some(it),
            replica: it.serving(),
        });
        let mut call = Call::new(
            shared,
            &catalog,
            container,
            route,
            context,
            AccessScope::default(),
            Thread::Io,
        );
        route.replica.read(|state| {
            let partition = state.contents().partition_with_id(range_id);
            partition
                .map(|it| call.observe_item(state, &it.range.keys.start, None))
                .ok_or_else(Error::range_gone)
        })?;
        receipt = call.finish();
        Ok(Outcome::Done)
    });
    Reply { result, receipt }
}

fn dispatch(
    shared: &Shared,
    catalog: &Catalog,
    Request { operation, context }: &Request,
    thread: Thread,
    receipt: &mut Receipt,
) -> Attempt<Outcome> {
    access::authorize(catalog, context, operation)?;
    let region = routing::region(&catalog.properties.topology, context, operation)?;
    // The master partition is strongly consistent in any account, and .NET asks it for that.
    if !(context.direct && matches!(operation, Operation::Metadata(_))) {
        check_consistency(context, catalog.properties.options.consistency)?;
    }
    if operation.writes() {
        shared.recorder.check_writable()?;
    }
    match operation {
        Operation::Metadata(call) => {
            metadata::execute(shared, catalog, call, context, thread, receipt)
        }
        Operation::KeyRanges { container, if_none_match } => {
            let container = access::routable(catalog, container, context)?;
            receipt.owner = Some(Arc::clone(&container.owner));
            receipt.charge = cost::read(0, Consistency::Session);
            Ok(metadata::key_ranges::list(container, if_none_match.as_deref(), receipt))
        }
        Operation::Data { container, call: request } => {
            let principal = &context.principal;
            let container =
                catalog.container(container).map_err(|it| access::hide_absence(it, principal))?;
            let scope = access::check_data(context, catalog, container, request.writes())?;
            if request.writes() {
                catalog.check_not_an_index(container.rid())?;
            }
            // This comes before the key and the session token, which may both belong to a
            // container that is gone.
            access::check_intended(container, context)?;
            let follower = routing::follower(shared, catalog, container, region, request, context)?;
            let route = Route::to(region, container, follower.as_deref(), request);
            let mut call = Call::new(shared, catalog, container, route, context, scope, thread);
            (call.reads, call.writes) = (request.reads(), request.writes());
            let result = match (thread, request) {
                (Thread::Pool(_), _) | (_, DataCall::Item { .. }) => run(&mut call, request),
                (Thread::Io, _) => route.replica.reading_inline(|| run(&mut call, request)),
            };
            let result = Halt::separate(result).inspect_err(|_| call.check_nothing_spent())?;
            if result.as_ref().is_err_and(|it| it.is(Status::NotFound, substatus::OWNER_NOT_FOUND))
            {
                call.depend_on(shared.recorder.appended());
            }
            let mask = call.access.mask.take();
            *receipt = call.finish();
            Ok(access::masked_outcome(result?, mask.as_deref()))
        }
    }
}

fn run(call: &mut Call<'_>, request: &DataCall) -> Attempt<Outcome> {
    match request {
        DataCall::Item { key, operation, triggers } => match triggers {
            Triggers { pre, post }
                if operation.action.writes() && (pre.is_some() || post.is_some()) =>
            {
                scripts::triggers::execute(call, key.as_ref(), operation, triggers)
            }
            _ => items::point::execute(call, key.as_ref(), operation),
        },
        DataCall::Batch(batch) => items::batch::execute(call, batch),
        DataCall::DeleteByKey { key } => items::point::delete_by_key(call, key.as_ref()),
        DataCall::ReadFeed { scope, paging } => items::read_feed::execute(call, scope, paging),
        DataCall::ChangeFeed(request) => items::change_feed::execute(call, request),
        DataCall::Query(request) => query::execute(call, request),
        DataCall::QueryPlan { body, supported_features } => {
            query::plan(call, body, supported_features.as_deref())
        }
        DataCall::Execute { procedure, key, arguments, log } => {
            scripts::execute(call, procedure, key.as_ref(), arguments, *log)
        }
    }
}

fn check_consistency(context: &Context, configured: Consistency) -> Result<()> {
    match context.consistency {
        _ if context.read_strategy == Some(ReadStrategy::GlobalStrong)
            && configured != Consistency::Strong =>
        {
            Err(Error::plain_bad_request(
                "The read consistency strategy GlobalStrong needs an account with Strong consistency.",
            ))
        }
        Some(asked) if asked > configured => Err(Error::plain_bad_request(format!(
            "ConsistencyLevel {} specified in the request is invalid when service is configured \
             with consistency level {}. Ensure the request consistency level is not stronger \
             than the service consistency level.",
            asked.name(),
            configured.name()
        ))),
        _ => Ok(()),
    }
}
