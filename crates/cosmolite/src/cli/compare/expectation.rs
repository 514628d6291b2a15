//! What a reply should be like, and the words for one that is not.

use std::collections::BTreeMap;

use bytes::Bytes;
use http::Response;
use serde::Deserialize;
use serde_json::Value;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Expectation {
    /// Without it, any success will do.
    pub(super) status: Option<u16>,
    /// A query gives exactly these.
    rows: Option<Vec<Value>>,
    /// The body is this, but its objects may have more members.
    has: Option<Value>,
    /// The body's text has the first, and not the second.
    says: Option<String>,
    lacks: Option<String>,
    /// Each of these headers is a number in that range, ends included.
    between: BTreeMap<String, [f64; 2]>,
}

impl Expectation {
    /// Says how the reply differs, if it does. `fill` puts in the values of variables.
    pub(super) fn difference(
        &self,
        reply: &Response<Bytes>,
        fill: impl Fn(&str) -> String,
    ) -> Option<String> {
        let (status, text) = (reply.status(), String::from_utf8_lossy(reply.body()));
        let body: Value = text.parse().unwrap_or_default();
        let got = || format!("{} {}", status.as_u16(), gist(&body, &text));
        if !self.status.map_or(status.is_success(), |expected| status == expected) {
            let expected = self.status.map_or("success".into(), |status| status.to_string());
            return Some(format!("expected {expected}, got {}", got()));
        }
        if let Some(rows) = self.rows.clone().map(Value::from)
            && !(covers(&body["Documents"], &rows) && covers(&rows, &body["Documents"]))
        {
            return Some(format!("expected {rows}, got {}", body["Documents"]));
        }
        if let Some(part) = self.has.as_ref().filter(|part| !covers(&body, part)) {
            return Some(format!("expected {part}, got {}", got()));
        }
        if let Some(words) = self.says.as_ref().filter(|words| !text.contains(&fill(words))) {
            return Some(format!("expected the words '{words}', got {}", got()));
        }
        if let Some(words) = self.lacks.as_ref().filter(|words| text.contains(&fill(words))) {
            return Some(format!("expected no '{words}', got {}", got()));
        }
        self.between.iter().find_map(|(name, [least, most])| {
            let found = number_in_header(reply, name);
            let shown = found.map_or("none".into(), |number| number.to_string());
            let holds = found.is_some_and(|number| (*least..=*most).contains(&number));
            (!holds).then(|| format!("expected {name} from {least} to {most}, got {shown}"))
        })
    }
}

pub(super) fn number_in_header(reply: &Response<Bytes>, name: &str) -> Option<f64> {
    reply.headers().get(name)?.to_str().ok()?.parse().ok()
}

/// After the first line of an error come diagnostics, which name the account's servers.
fn gist(body: &Value, text: &str) -> String {
    match body["message"].as_str() {
        Some(message) => message.lines().next().unwrap_or_default().to_owned(),
        None if body.is_null() => text.chars().filter(|c| !c.is_control()).collect(),
        None => body.to_string(),
    }
}

/// Whether `whole` has all that `part` has. The service holds 1 and 1.0 as one number.
fn covers(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Object(whole), Value::Object(part)) => {
            part.iter().all(|(name, part)| whole.get(name).is_some_and(|whole| covers(whole, part)))
        }
        (Value::Array(whole), Value::Array(part)) => {
            whole.len() == part.len()
                && whole.iter().zip(part).all(|(whole, part)| covers(whole, part))
        }
        (Value::Number(whole), Value::Number(part)) => whole.as_f64() == part.as_f64(),
        _ => whole == part,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_kind_of_expectation_can_hold_and_can_fail() {
        let body = json!({ "Documents": [{ "a": 1.0, "b": null }] }).to_string();
        let reply = Response::builder().header("n", "2.5").body(Bytes::from(body)).unwrap();
        let differs = |expectation: &Value| {
            let expectation = Expectation::deserialize(expectation).unwrap();
            expectation.difference(&reply, |text| text.replace("$name", "Documents")).is_some()
        };
        for (holds, fails) in [
            (json!({}), json!({ "status": 201 })),
            (json!({ "rows": [{ "a": 1, "b": null }] }), json!({ "rows": [{ "a": 1 }] })),
            (
                json!({ "has": { "Documents": [{ "a": 1 }] } }),
                json!({ "has": { "Documents": [] } }),
            ),
            (json!({ "has": { "Documents": [{ "b": null }] } }), json!({ "has": { "c": null } })),
            (json!({ "says": "$name" }), json!({ "says": "Offers" })),
            (json!({ "lacks": "Offers" }), json!({ "lacks": "$name" })),
            (json!({ "between": { "n": [2, 3] } }), json!({ "between": { "n": [3, 4] } })),
            (json!({ "status": 200 }), json!({ "between": { "absent": [0, 1] } })),
        ] {
            assert_eq!((differs(&holds), differs(&fails)), (false, true), "{holds} {fails}");
        }
    }
}
