//! Requests signed with an account key.

use std::cell::RefCell;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use cosmolite_engine::{Principal, Result};
use http::Method;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::{AccountKey, Credentials, out_of_date, unauthorized};
use crate::protocol::headers::parse_http_date;
use crate::protocol::{Call, RequestHeaders, ResourcePath};

/// How long a signature lasts, and how far ahead of ours the client's clock may be.
const WINDOW_SECS: i64 = 15 * 60;

pub(super) fn verify(
    credentials: &Credentials,
    call: &Call<'_>,
    signature: &str,
    now: i64,
    emulated_now: impl FnOnce() -> i64,
) -> Result<Principal> {
    let date = call.headers.ms_date.or(call.headers.date).ok_or_else(|| {
        unauthorized(
            "Authorization token mandates Date headers. Please pass in RFC 1123 style date format.",
        )
    })?;
    let signed_at = signing_time(date).ok_or_else(|| {
        unauthorized(
            "The input date header is invalid format. Please pass in RFC 1123 style date format.",
        )
    })?;

    let payload = payload(call.method, &call.path, call.headers);
    let mut decoded = [0; 32];
    let length = STANDARD.decode_slice(signature, &mut decoded).unwrap_or(0);
    let is_signer = |key: &AccountKey| key.signed(payload.as_bytes(), &decoded[..length]);
    let principal = if is_signer(&credentials.key) {
        Principal::MasterKey
    } else if is_signer(credentials.read_only()) {
        Principal::ReadOnlyKey
    } else {
        return Err(unauthorized(format!(
            "The input authorization token can't serve the request. The wrong key is being used \
             or the expected payload is not built as per the protocol. For more info: \
             https://aka.ms/cosmosdb-tsg-unauthorized. Server used the following payload to sign: \
             '{payload}'"
        )));
    };

    // A test may move the application's clock along with the emulator's.
    let is_current = |now: i64| (now - signed_at).abs() <= WINDOW_SECS;
    if !is_current(now) && !is_current(emulated_now()) {
        return Err(out_of_date(signed_at, signed_at + WINDOW_SECS, now));
    }
    Ok(principal)
}

/// All the requests of one second have the same date, so each thread remembers the last.
fn signing_time(date: &str) -> Option<i64> {
    thread_local! {
        static LAST: RefCell<(String, Option<i64>)> = const { RefCell::new((String::new(), None)) };
    }
    LAST.with_borrow_mut(|last| {
        if last.0 != date {
            *last = (date.to_owned(), parse_http_date(date));
        }
        last.1
    })
}

impl AccountKey {
    /// The `Authorization` header of a request for `path` whose `x-ms-date` is `date`.
    pub fn authorization(&self, method: &Method, path: &str, date: &str) -> Result<String> {
        let mut headers = RequestHeaders::default();
        headers.ms_date = Some(date);
        let payload = payload(method, &ResourcePath::parse(path)?, &headers);
        let signature = STANDARD.encode(self.sign(payload.as_bytes()));
        let header = format!("type=master&ver=1.0&sig={signature}");
        Ok(utf8_percent_encode(&header, NON_ALPHANUMERIC).to_string())
    }
}

/// The payload has five lines: the verb, the resource type, the link, and one for each date header. All but the
/// names in the link are in lower case.
fn payload(method: &Method, path: &ResourcePath<'_>, headers: &RequestHeaders<'_>) -> String {
    let push_lower = |payload: &mut String, line: &str| {
        let start = payload.len();
        payload.extend([line, "\n"]);
        payload[start..].make_ascii_lowercase();
    };
    let mut payload = String::with_capacity(192);
    push_lower(&mut payload, method.as_str());
    push_lower(&mut payload, path.resource_type());
    path.write_signed_link(&mut payload);
    payload.push('\n');
    push_lower(&mut payload, headers.ms_date.unwrap_or_default());
    push_lower(
        &mut payload,
        headers.date.filter(|_| headers.ms_date.is_none()).unwrap_or_default(),
    );
    payload
}

#[cfg(test)]
mod tests {
    use percent_encoding::percent_decode_str;

    use super::*;

    #[test]
    fn signs_the_decoded_link() {
        let key: AccountKey = "Y29zbW9saXRlLXRlc3Qta2V5".parse().unwrap();
        let (path, date) = ("/dbs/d/colls/c/docs/a%20b+%C3%A9/", "Thu, 01 Jan 2026 00:00:00 GMT");
        let header = key.authorization(&Method::GET, path, date).unwrap();
        assert_eq!(
            percent_decode_str(&header).decode_utf8_lossy(),
            "type=master&ver=1.0&sig=iWCqCZBlZ4jKEWyF1PF1leYDUJ0zhPO47HqogcONNOc="
        );
    }
}
