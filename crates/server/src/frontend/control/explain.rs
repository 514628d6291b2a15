//! The route that explains a query.

use cosmolite_engine::{
    Account, ContainerPath, Explanation, PageSize, Paging, QueryRequest, Result,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Question {
    query: String,
    parameters: Option<Value>,
    page_size: Option<usize>,
}

pub(super) fn explain(
    account: &Account,
    path: &ContainerPath,
    question: Question,
) -> Result<Explanation> {
    let size = PageSize::of(question.page_size.unwrap_or_default());
    let request = QueryRequest {
        body: json!(question).to_string().into(),
        paging: Paging { size, continuation: None },
        ..QueryRequest::default()
    };
    account.explain(path, &request)
}
