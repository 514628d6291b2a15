//! The functions whose result depends on their arguments alone.
//!
//! | Module | Job |
//! |---|---|
//! | `hashes` | `guid` and `uniqueString` |
//! | `text` | Strings and their encodings |
//! | `collections`, `numbers` | Arrays and objects; arithmetic and comparison |

mod collections;
mod hashes;
mod numbers;
mod text;

use std::ops::RangeInclusive;

pub use self::hashes::guid;
pub(crate) use self::text::display;
use crate::error::{Result, invalid};
use crate::limits::{self, VALUE_BYTES_MAX};
use crate::value::Value;

/// A name, the numbers of arguments that it takes, and its body.
type Function = (&'static str, RangeInclusive<usize>, fn(&[Value]) -> Result<Value>);

const ANY: usize = usize::MAX;

/// Azure has these. They serve other services, so a call gives an unknown value.
#[rustfmt::skip]
const UNSUPPORTED: [&str; 15] = [
    "cidrHost", "cidrSubnet", "dataUri", "dataUriToString", "dateTimeAdd", "dateTimeFromEpoch",
    "dateTimeToEpoch", "managementGroup", "managementGroupResourceId", "parseCidr", "parseUri",
    "buildUri", "pickZones", "providers", "roleDefinitions",
];

/// `None` if there is no such function here.
pub(crate) fn call(name: &str, arguments: &[Value]) -> Option<Result<Value>> {
    let mut all = [collections::ALL, numbers::ALL, text::ALL].into_iter().flatten();
    let Some((name, counts, body)) = all.find(|(it, ..)| it.eq_ignore_ascii_case(name)) else {
        let name = UNSUPPORTED.into_iter().find(|it| it.eq_ignore_ascii_case(name))?;
        return Some(Ok(Value::unknown(format!("the function '{name}', which Cosmolite lacks"))));
    };
    let only_holds_them = name.starts_with("create");
    Some(check_count(arguments.len(), counts.clone()).and_then(|()| {
        let bytes = arguments.iter().map(Value::bytes).sum();
        limits::check(bytes, 2 * VALUE_BYTES_MAX, "bytes of arguments")?;
        match arguments.iter().find(|it| it.is_unknown() && !only_holds_them) {
            Some(unknown) => Ok(unknown.clone()),
            None => body(arguments),
        }
    }))
}

pub(crate) fn check_count(count: usize, allowed: RangeInclusive<usize>) -> Result<()> {
    let wanted = match (*allowed.start(), *allowed.end()) {
        _ if allowed.contains(&count) => return Ok(()),
        (least, ANY) => format!("at least {least}"),
        (least, most) if least == most => least.to_string(),
        (least, most) => format!("{least} to {most}"),
    };
    invalid(format!("the number of arguments must be {wanted}, and is {count}"))
}
