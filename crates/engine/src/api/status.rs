/// The service's statuses, which are the same over every transport and inside batches and scripts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Ok = 200,
    Created = 201,
    NoContent = 204,
    MultiStatus = 207,
    NotModified = 304,
    BadRequest = 400,
    Unauthorized = 401,
    Forbidden = 403,
    NotFound = 404,
    MethodNotAllowed = 405,
    RequestTimeout = 408,
    Conflict = 409,
    Gone = 410,
    PreconditionFailed = 412,
    RequestEntityTooLarge = 413,
    Locked = 423,
    FailedDependency = 424,
    TooManyRequests = 429,
    RetryWith = 449,
    InternalServerError = 500,
    ServiceUnavailable = 503,
}

impl Status {
    pub fn code(self) -> u16 {
        self as u16
    }

    /// The `code` of an error's body. It is part of the protocol, whatever the variant is called.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "Ok",
            Self::Created => "Created",
            Self::NoContent => "NoContent",
            Self::MultiStatus => "MultiStatus",
            Self::NotModified => "NotModified",
            Self::BadRequest => "BadRequest",
            Self::Unauthorized => "Unauthorized",
            Self::Forbidden => "Forbidden",
            Self::NotFound => "NotFound",
            Self::MethodNotAllowed => "MethodNotAllowed",
            Self::RequestTimeout => "RequestTimeout",
            Self::Conflict => "Conflict",
            Self::Gone => "Gone",
            Self::PreconditionFailed => "PreconditionFailed",
            Self::RequestEntityTooLarge => "RequestEntityTooLarge",
            Self::Locked => "Locked",
            Self::FailedDependency => "FailedDependency",
            Self::TooManyRequests => "TooManyRequests",
            Self::RetryWith => "RetryWith",
            Self::InternalServerError => "InternalServerError",
            Self::ServiceUnavailable => "ServiceUnavailable",
        }
    }

    pub fn is_error(self) -> bool {
        self.code() >= 400
    }
}

/// The substatuses that Cosmolite gives. A number has its meaning only beside its status.
pub mod substatus {
    /// With 400: the key in the request is not the item's, or does not fit the container.
    pub const PARTITION_KEY_MISMATCH: u32 = 1001;
    /// With 400: the client must run the query itself, by the plan that comes with the error.
    pub const CROSS_PARTITION_QUERY_NOT_SERVABLE: u32 = 1004;
    /// With 400: the container is not the one that the client intended.
    pub const INCORRECT_CONTAINER_RID: u32 = 1024;
    /// With 400: the account's offers would add up to more than its limit.
    pub const TOTAL_THROUGHPUT_LIMIT: u32 = 1028;
    /// With 401: the account takes only Entra ID tokens.
    pub const LOCAL_AUTH_DISABLED: u32 = 5202;
    /// With 403: this region does not take the request, and the hub does.
    pub const WRITE_FORBIDDEN: u32 = 3;
    /// With 403: the region has been removed from the account.
    pub const ACCOUNT_NOT_FOUND: u32 = 1008;
    /// With 403: the logical partition is as large as it may be.
    pub const PARTITION_KEY_FULL: u32 = 1014;
    /// With 403: an Entra ID token cannot do this in the data plane.
    pub const NOT_ALLOWED_IN_DATA_PLANE: u32 = 5300;
    /// With 403: no role of the principal has `readMetadata` there.
    pub const NO_ROLE_FOR_METADATA: u32 = 5301;
    /// With 403: no role of the principal has the data action there.
    pub const NO_ROLE_FOR_DATA: u32 = 5302;
    /// With 403: the same, for a request that names its container by rid.
    pub const NO_ROLE_FOR_DATA_BY_RID: u32 = 5303;
    /// With 404: the replica has not reached the session token.
    pub const READ_SESSION_NOT_AVAILABLE: u32 = 1002;
    /// With 404: a parent of the resource is missing.
    pub const OWNER_NOT_FOUND: u32 = 1003;
    /// With 410: the client must look the container up by name again.
    pub const NAME_CACHE_IS_STALE: u32 = 1000;
    /// With 410: the key range has been split.
    pub const PARTITION_KEY_RANGE_GONE: u32 = 1002;
    /// With 412: the condition of a patch is false.
    pub const PATCH_CONDITION_NOT_MET: u32 = 1110;
    /// With 413: a bulk reply has no room for this result, so the client sends the operation again.
    pub const BATCH_RESPONSE_TOO_LARGE: u32 = 3402;
    /// With 423: an earlier change of the offer is still under way.
    pub const OFFER_REPLACE_IN_PROGRESS: u32 = 3205;
    /// With 429: the request's throughput bucket has used its share.
    pub const BUCKET_LIMIT_EXCEEDED: u32 = 3212;
    /// With 429: a region is as far behind as Bounded Staleness allows.
    pub const STALENESS_BOUND_EXCEEDED: u32 = 3074;
    /// With 429: the budget of request units is spent.
    pub const RU_BUDGET_EXCEEDED: u32 = 3200;
}
