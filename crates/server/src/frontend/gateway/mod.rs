//! The service's REST API: from an HTTP request to a call, and from its answer to a response.

mod encode;

use bytes::Bytes;
use cosmolite_engine::{Error, Result};
use http::Response;
use http::request::Parts;

use crate::protocol::response::ResponseBuilder;
use crate::protocol::{
    BodyError, Call, Channel, DropConnection, Origin, RequestHeaders, ResourcePath, query_string,
};
use crate::runtime::{Client, Pipeline, Trace};

pub(crate) async fn answer(
    pipeline: &Pipeline,
    head: &Parts,
    body: Result<Bytes, BodyError>,
    origin: &Origin<'_>,
    client: &Client,
    trace: &Trace<'_>,
) -> Result<Response<Bytes>, DropConnection> {
    let Origin { region, viewpoint, base_url } = *origin;
    let headers = RequestHeaders::read(&head.headers);
    let is_lookup = head.uri.path().trim_matches('/') == "addresses";
    let parameter = |name| query_string::parameter(head.uri.query().filter(|_| is_lookup)?, name);
    let target = parameter("$resolveFor").unwrap_or_default();
    let range_ids = parameter("$partitionKeyRangeIds");
    // The signature of a lookup covers the path that it asks about.
    let (channel, path) = match is_lookup {
        true => (Channel::AddressLookup { base_url, range_ids: range_ids.as_deref() }, &*target),
        false => (Channel::Gateway(viewpoint), head.uri.path()),
    };
    let call = body.map_err(Error::from).and_then(|body| {
        let path = ResourcePath::parse(path)?;
        Ok(Call { channel, region, method: &head.method, path, headers: &headers, body })
    });
    let mut call = match call {
        Ok(call) => call,
        Err(error) => return Ok(encode::refusal(ResponseBuilder::new(), &error, None, trace)),
    };
    if !is_lookup && let Some(path) = path_with_question_mark(pipeline, head, &call) {
        call.path = path;
    }
    let answer = pipeline.answer(&call, client, trace).await?;
    Ok(encode::answer(answer, &call, base_url, trace))
}

/// No resource takes parameters, and the .NET and JavaScript SDKs leave a `?` in an id unescaped.
/// So what follows a `?` belongs to the path, unless the signature shows that it does not.
fn path_with_question_mark<'a>(
    pipeline: &Pipeline,
    head: &'a Parts,
    call: &Call<'_>,
) -> Option<ResourcePath<'a>> {
    let whole = head.uri.query().and(head.uri.path_and_query())?.as_str();
    let path = ResourcePath::parse(whole).ok().filter(|path| path.route().is_ok())?;
    (!pipeline.credentials.is_signed_for(call, &pipeline.runtime.account)).then_some(path)
}
