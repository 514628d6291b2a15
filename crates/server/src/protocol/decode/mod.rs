//! Decodes a verb, a route and headers to a typed task. Bodies pass through as JSON text, for the
//! engine to check.

mod data;
mod metadata;

use std::sync::Arc;

use bytes::Bytes;
use cosmolite_engine::{
    Conditions, Consistency, ContainerPath, Context, Error, MetadataFeed, Operation, PageSize,
    Paging, Principal, Priority, ReadStrategy, Request, Result, TokenMint,
};
use cosmolite_model::Text;
use cosmolite_model::limits::THROUGHPUT_BUCKETS_MAX;
use serde_json::json;

use super::addresses::AddressLookup;
use super::headers::{is_choice, is_true, parse_optional};
use super::{Call, Channel, OperationKind, Replica, Route, Viewpoint};
use crate::codec::binary_json::{self, BinaryJsonError};
use crate::codec::hybridrow;

/// The versions of the REST API, with those that SDKs send today first.
#[rustfmt::skip]
const API_VERSIONS: [&str; 19] = [
    "2020-07-15", "2020-11-05", "2019-10-14", "2018-12-31", "2018-09-17", "2018-08-31",
    "2018-06-18", "2017-11-15", "2017-05-03", "2017-02-22", "2017-01-19", "2016-11-14",
    "2016-07-11", "2016-05-30", "2015-12-16", "2015-08-06", "2015-06-03", "2015-04-08",
    "2014-08-21",
];

/// What a call asks the server to do.
pub(crate) enum Task<'a> {
    /// The request is boxed, so that the future that holds it stays small.
    Execute(Box<Request>),
    ReadAccount(Viewpoint<'a>, Box<Context>),
    LookUpAddresses(Box<AddressLookup<'a>>),
    /// The client asks how far a key range has got.
    Barrier {
        container: ContainerPath,
        range_id: u32,
        context: Box<Context>,
    },
    /// The client asks the same of the master partition.
    MasterBarrier(Box<Context>),
}

/// Whose credential a call has.
pub(crate) struct Caller {
    pub(crate) principal: Principal,
    /// The principal id in a token that the emulator has issued.
    pub(crate) identity: Option<Text>,
}

/// `mint` is called only if the reply may hold resource tokens.
pub(crate) fn decode<'a>(
    call: &Call<'a>,
    kind: OperationKind,
    route: Route,
    caller: Caller,
    mint: impl FnOnce() -> Result<Arc<dyn TokenMint>>,
) -> Result<Task<'a>> {
    call.headers.check()?;
    call.check_version(kind)?;
    let context = call.context(caller)?;
    let operation = match (call.channel, kind, route) {
        (Channel::AddressLookup { base_url, range_ids }, _, route) => {
            let container = lookup_target(route)?;
            // Addresses do not depend on the rid that the client expects.
            let context = Context { intended_container: None, ..context };
            let lookup = AddressLookup { container, range_ids, base_url, context };
            return Ok(Task::LookUpAddresses(Box::new(lookup)));
        }
        (Channel::Gateway(from), _, Route::Account) => {
            return Ok(Task::ReadAccount(from, Box::new(context)));
        }
        (Channel::Replica(replica), OperationKind::Barrier, route) => {
            return barrier(replica, route, context);
        }
        (_, _, Route::Items { container, name }) => {
            Operation::Data { container, call: data::on_items(call, kind, name)? }
        }
        (_, _, Route::DeleteByKey { container }) => {
            Operation::Data { container, call: data::delete_by_key(call)? }
        }
        (
            _,
            OperationKind::Execute,
            Route::Metadata {
                feed: MetadataFeed::Scripts { container, .. },
                name: Some(procedure),
            },
        ) => Operation::Data { container, call: data::execute(call, procedure)? },
        (_, _, Route::Metadata { feed, name }) => {
            Operation::Metadata(metadata::decode(call, feed, name, mint)?)
        }
        (_, _, Route::KeyRanges { container }) => {
            Operation::KeyRanges { container, if_none_match: owned(call.headers.if_none_match) }
        }
        (Channel::Replica(_), _, Route::Account) => return Err(Error::method_not_allowed()),
    };
    Ok(Task::Execute(Box::new(Request { operation, context })))
}

/// `None` stands for the master partition.
fn lookup_target(route: Route) -> Result<Option<ContainerPath>> {
    match route {
        Route::Metadata { feed: MetadataFeed::Databases, name: None } => Ok(None),
        Route::Items { container, name: None } => Ok(Some(container)),
        _ => Err(Error::invalid_input("$resolveFor must be 'dbs' or a feed of items")),
    }
}

fn barrier<'a>(replica: Replica, route: Route, context: Context) -> Result<Task<'a>> {
    match (replica, route) {
        (Replica::Master, _) => Ok(Task::MasterBarrier(Box::new(context))),
        (
            Replica::Range { id: range_id, .. },
            Route::Metadata { feed: MetadataFeed::Containers { database }, name: Some(container) },
        ) => {
            let container = ContainerPath { database, container };
            Ok(Task::Barrier { container, range_id, context: Box::new(context) })
        }
        _ => Err(Error::invalid_input("a barrier on a key range must name its container")),
    }
}

/// These parts are shared by many operations.
impl Call<'_> {
    /// A client may leave the version out while it is still finding its way.
    fn check_version(&self, kind: OperationKind) -> Result<()> {
        let is_valid = match self.headers.version {
            Some(version) => API_VERSIONS.contains(&version),
            None => matches!(kind, OperationKind::Account | OperationKind::Addresses),
        };
        let text = "Invalid API version. Ensure a valid x-ms-version header value is passed.";
        if is_valid { Ok(()) } else { Err(Error::plain_bad_request(text)) }
    }

    fn context(&self, Caller { principal, identity }: Caller) -> Result<Context> {
        let (headers, direct) = (self.headers, self.is_direct());
        let client_encrypted = is_true(headers.client_encrypted);
        // A replica heeds the intended rid only for encrypted data. Otherwise it checks the rid by
        // which the client routed, which is the one that the client can refresh.
        let expected_rid = if direct && !client_encrypted {
            headers.routed_container
        } else {
            headers.intended_container
        };
        Ok(Context {
            is_operator: principal == Principal::MasterKey && is_true(headers.is_operator),
            principal,
            identity,
            consistency: parse_optional(
                "x-ms-consistency-level",
                headers.consistency,
                Consistency::parse,
            )?,
            session_token: owned(headers.session_token),
            intended_container: owned(expected_rid),
            client_encrypted,
            reads_feed_metadata: headers.change_feed_format.is_some(),
            throughput_bucket: parse_optional(
                "x-ms-cosmos-throughput-bucket",
                headers.throughput_bucket,
                |id| id.parse().ok().filter(|id| (1..=THROUGHPUT_BUCKETS_MAX).contains(id)),
            )?,
            priority: headers.priority.map(|level| match is_choice(Some(level), "Low", "2") {
                true => Priority::Low,
                false => Priority::High,
            }),
            skips_indexing: is_choice(headers.indexing_directive, "Exclude", "2"),
            direct,
            region: self.region,
            allows_tentative_writes: is_true(headers.allows_tentative_writes),
            hub_region_only: is_true(headers.hub_region_only),
            read_strategy: headers.read_strategy.and_then(read_strategy),
        })
    }

    fn conditions(&self) -> Conditions {
        let headers = self.headers;
        Conditions {
            if_match: owned(headers.if_match),
            if_none_match: owned(headers.if_none_match),
        }
    }

    fn paging(&self) -> Result<Paging> {
        let headers = self.headers;
        Ok(Paging {
            size: headers.page_size.map(PageSize::parse).transpose()?.unwrap_or_default(),
            continuation: owned(headers.continuation),
        })
    }

    fn query_body(&self) -> Result<Bytes> {
        if !self.headers.marks_bare_sql() {
            return self.json_body();
        }
        let text = str::from_utf8(&self.body).map_err(Error::invalid_input)?;
        Ok(json!({ "query": text }).to_string().into())
    }

    pub(super) fn json_body(&self) -> Result<Bytes> {
        json_text(self.body.clone())
    }
}

/// The table has checked the value, which is a name or its index. `Default` asks for nothing.
fn read_strategy(value: &str) -> Option<ReadStrategy> {
    match value.to_ascii_lowercase().as_str() {
        "eventual" | "1" => Some(ReadStrategy::Eventual),
        "session" | "2" => Some(ReadStrategy::Session),
        "latestcommitted" | "3" => Some(ReadStrategy::LatestCommitted),
        "globalstrong" | "4" => Some(ReadStrategy::GlobalStrong),
        _ => None,
    }
}

/// The binary formats come with the same content type as text, and are told by their first byte.
pub(super) fn json_text(body: Bytes) -> Result<Bytes> {
    if hybridrow::is_stream(&body) {
        return Err(Error::unsupported("items in HybridRow"));
    }
    if !binary_json::is_binary(&body) {
        return Ok(body);
    }
    binary_json::to_text(&body).map(Bytes::from).map_err(|error| match error {
        BinaryJsonError::TooLarge => Error::too_large(),
        _ => Error::invalid_input(error),
    })
}

fn owned(header: Option<&str>) -> Option<String> {
    header.map(str::to_owned)
}
