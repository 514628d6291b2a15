//! What goes into the engine and what comes out. Every transport decodes to these types.

mod charge;
mod config;
mod data;
mod diagnosis;
mod error;
mod features;
mod journal;
mod metadata;
mod options;
mod principal;
mod refusals;
mod region_names;
mod regions;
mod reply;
mod request;
mod roles;
mod scheduling;
mod script;
mod script_timer;
mod stats;
mod status;
mod text;
mod topology;
mod traffic;
mod transfer;

pub use charge::Charge;
pub use config::{Billing, Config, Consistency, Prices, Settings, TimeSource};
pub use data::{
    Batch, BatchEntry, BatchMode, ChangeFeedMode, ChangeFeedRequest, DataCall, IndexMetricsFormat,
    ItemAction, ItemOperation, QueryRequest, Scope, Triggers,
};
pub use diagnosis::{Absence, Explanation, Miss};
pub use error::{Error, Result};
pub use features::{Features, Priority};
pub use journal::{
    AccountState, ClockState, ContainerImage, Event, Image, ItemState, Journal, RangeState, Record,
    Resource, Ticket, VersionState,
};
pub use metadata::{
    MetadataAction, MetadataCall, MetadataFeed, MetadataOptions, Migration, OfferHeaders,
    ScriptKind,
};
pub use options::{AccountOptions, RegionLayout};
pub use principal::{Grant, PermissionMode, Principal, TokenMint};
pub use region_names::{AZURE_REGIONS, region_label};
pub use regions::{
    MovedRange, ReadStrategy, Region, RegionChange, RegionId, RegionStats, RegionStatus,
    RegionalPosition, RegionsConfig, StaleReads, StalenessBound, Topology,
};
pub use reply::{
    BatchResult, Outcome, Owner, Page, QueryDiagnostics, RangePosition, Receipt, Reply,
    ResourceReply, Usage,
};
pub use request::{Conditions, ContainerPath, Context, Name, Operation, PageSize, Paging, Request};
pub use roles::{DataAction, RoleAssignment, RoleChange, RoleDefinition, RoleScope};
pub use scheduling::{KeyRelease, Thread, Work, Yield};
pub use script::{
    Invocation, ScriptEngine, ScriptHost, ScriptOperation, ScriptReply, ScriptRole, Udf,
};
pub use script_timer::ScriptTimer;
pub use stats::{BillEstimate, ClockReading, ContainerStats, Stats, Throughput, WouldThrottle};
pub use status::{Status, substatus};
pub(crate) use text::{FeedStart, QueryMetrics, WantedThroughput, feed_etag, feed_position};
pub use traffic::{OperationCounts, QueryTraffic, Traffic};
pub use transfer::{Declaration, ExportPage, ImportError, Place};
