//! A constructor for each error of the service that more than one place gives.

use cosmolite_model::KeyError;
use cosmolite_model::json::JsonError;
use cosmolite_model::limits::NESTING_LEVELS_MAX;

use cosmolite_sql::{GatewayRefusal, QueryError};

use super::{Error, Status, substatus};

const NOT_FOUND: &str = "Resource Not Found. Learn more: https://aka.ms/cosmosdb-tsg-not-found";
const CONFLICT: &str = "Resource with specified id, name, or unique index already exists.";

impl Error {
    pub fn bad_request(text: impl Into<String>) -> Self {
        Self::new(Status::BadRequest, text)
    }

    /// The service's catch-all, with the cause that it leaves out.
    pub fn invalid_input(cause: impl std::fmt::Display) -> Self {
        Self::bad_request(format!("One of the specified inputs is invalid: {cause}"))
    }

    pub fn missing_property(name: &str) -> Self {
        Self::bad_request(format!(
            "The input content is invalid because the required properties - '{name}; ' - are missing"
        ))
    }

    /// A feature of the service that Cosmolite lacks.
    pub fn unsupported(feature: &str) -> Self {
        Self::bad_request(format!("Cosmolite does not support {feature}.")).bare()
    }

    pub fn invalid_continuation() -> Self {
        Self::bad_request("Invalid Continuation Token")
    }

    pub fn key_mismatch() -> Self {
        Self::bad_request(
            "PartitionKey extracted from document doesn't match the one specified in the header.",
        )
        .with_substatus(substatus::PARTITION_KEY_MISMATCH)
    }

    pub fn key_missing() -> Self {
        Self::bad_request(
            "The partition key supplied in x-ms-partitionkey header has fewer components than \
             defined in the the collection.",
        )
        .with_substatus(substatus::PARTITION_KEY_MISMATCH)
        .bare()
    }

    pub fn key_shape() -> Self {
        Self::bad_request(
            "Partition key provided either doesn't correspond to definition in the collection or \
             doesn't match partition key field values specified in the document.",
        )
        .with_substatus(substatus::PARTITION_KEY_MISMATCH)
        .bare()
    }

    pub fn insufficient_permissions() -> Self {
        let text = "Insufficient permissions provided in the authorization header for the \
                    corresponding request. Please retry with another authorization header.";
        Self::new(Status::Forbidden, text).bare()
    }

    pub(crate) fn unavailable(cause: &str) -> Self {
        Self::plain(
            Status::ServiceUnavailable,
            format!("Service is currently unavailable. {cause}"),
        )
    }

    pub fn not_found() -> Self {
        Self::new(Status::NotFound, NOT_FOUND)
    }

    pub fn owner_not_found() -> Self {
        Self::new(Status::NotFound, "Resource Not Found. Owner resource does not exist")
            .with_substatus(substatus::OWNER_NOT_FOUND)
    }

    pub fn item_not_found() -> Self {
        let text = "Entity with the specified id does not exist in the system. \
                    More info: https://aka.ms/cosmosdb-tsg-not-found";
        Self::reworded(Status::NotFound, text, NOT_FOUND)
    }

    pub fn session_not_available() -> Self {
        let text = "The read session is not available for the input session token.";
        Self::reworded(Status::NotFound, text, "The read/write session is not available.")
            .with_substatus(substatus::READ_SESSION_NOT_AVAILABLE)
    }

    /// Makes a client look the container up by name again.
    pub fn container_replaced() -> Self {
        Self::new(Status::Gone, "The collection has been deleted and created again.")
            .with_substatus(substatus::NAME_CACHE_IS_STALE)
    }

    /// For a writer that has waited as long as it may.
    pub fn key_busy() -> Self {
        Self::new(Status::RetryWith, "Other requests kept the partition key busy. Retry this one.")
    }

    /// A 400 with no wrapper. See [`Self::plain`].
    pub fn plain_bad_request(text: impl Into<String>) -> Self {
        Self::plain(Status::BadRequest, text)
    }

    pub fn method_not_allowed() -> Self {
        Self::new(Status::MethodNotAllowed, "The requested verb is not supported.").bare()
    }

    pub fn conflict() -> Self {
        Self::new(Status::Conflict, CONFLICT)
    }

    pub fn item_conflict() -> Self {
        let text = "Entity with the specified id already exists in the system.";
        Self::reworded(Status::Conflict, text, CONFLICT)
    }

    pub fn range_gone() -> Self {
        Self::new(Status::Gone, "The requested partition key range is gone.")
            .with_substatus(substatus::PARTITION_KEY_RANGE_GONE)
    }

    pub fn precondition_failed() -> Self {
        let text =
            "Operation cannot be performed because one of the specified precondition is not met.";
        let replica = "One of the specified pre-condition is not met. \
                       Learn more: https://aka.ms/CosmosDB/sql/errors/precondition-failed";
        Self::reworded(Status::PreconditionFailed, text, replica)
    }

    pub fn too_large() -> Self {
        Self::new(Status::RequestEntityTooLarge, "Request size is too large")
    }

    pub fn throttled(retry_after_ms: u64) -> Self {
        let text = "Request rate is large. More Request Units may be needed, so no changes were \
                    made. Please retry this request later. Learn more: http://aka.ms/cosmosdb-error-429";
        let mut error = Self::new(Status::TooManyRequests, text);
        error.retry_after_ms = Some(retry_after_ms);
        error.with_substatus(substatus::RU_BUDGET_EXCEEDED)
    }
}

impl From<JsonError> for Error {
    fn from(error: JsonError) -> Self {
        match error {
            JsonError::Malformed { .. } => Self::bad_request(format!(
                "The request payload is invalid. Ensure to provide a valid request payload. ({error})"
            )),
            JsonError::TooDeep => Self::bad_request(format!(
                "The document exceeds the maximum nesting depth of {NESTING_LEVELS_MAX} levels."
            )),
            JsonError::NotAnObject => Self::invalid_input("the body must be a JSON object"),
        }
    }
}

impl From<QueryError> for Error {
    fn from(error: QueryError) -> Self {
        let substatus = error.substatus();
        let mut error = match error {
            QueryError::Refused(reason) => Self::bad_request(reason),
            other => Self::bad_request(other.to_string()).already_json(),
        };
        error.substatus = substatus;
        error
    }
}

impl From<GatewayRefusal> for Error {
    fn from(refusal: GatewayRefusal) -> Self {
        let mut error = Self::plain_bad_request(refusal.to_string());
        (error.substatus, error.additional_info) = match refusal {
            GatewayRefusal::NonValueAggregate => (None, None),
            GatewayRefusal::CrossPartitionDisabled { plan } => (None, plan),
            GatewayRefusal::NeedsClient { plan } => {
                (Some(substatus::CROSS_PARTITION_QUERY_NOT_SERVABLE), Some(plan))
            }
        };
        error
    }
}

impl From<KeyError> for Error {
    fn from(error: KeyError) -> Self {
        Self::bad_request(error.to_string()).bare()
    }
}
