//! Which item a request in the log was about, and why it failed.

use cosmolite_engine::{Absence, Account, Miss, Name, Outcome, Reply, Status};
use cosmolite_model::{Body, PartitionKey, Text, format_duration};
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::protocol::{Answer, Call, OperationKind, Route};

/// This is the most that the log keeps of an id, a key or a message.
const TEXT_BYTES_MAX: usize = 4096;
/// The id of a refused item is looked for on an I/O thread, so only in a body of up to this size.
const PARSED_BYTES_MAX: usize = 64 * 1024;

#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct Details {
    id: Option<Text>,
    /// The header, as it was sent.
    #[serde(serialize_with = "as_json")]
    key: Option<Text>,
    message: Option<Text>,
    /// The likely cause of a 404.
    hint: Option<Box<str>>,
    /// The emulator's time at a 404 whose cause has not been looked for yet.
    #[serde(skip)]
    missed_at: Option<u32>,
}

impl Details {
    pub(super) fn of(call: &Call<'_>, route: &Route) -> Self {
        let id = match route {
            Route::Items { name: Some(Name::Id(id)), .. } if id.len() <= TEXT_BYTES_MAX => {
                Some(id.clone())
            }
            _ => None,
        };
        Self { id, key: call.headers.partition_key.map(cut), ..Self::default() }
    }

    pub(super) fn note_reply(&mut self, reply: &Reply, account: &Account) {
        match &reply.result {
            Ok(Outcome::Resource(stored)) if self.id.is_none() && stored.item_lsn.is_some() => {
                self.id = stored.document.view().get("id").and_then(|id| Some(cut(&id.as_str()?)));
            }
            Ok(Outcome::Batch { results, .. }) => {
                let failed = (1..).zip(results).find_map(|(number, result)| {
                    let is_cause = result.status != Status::FailedDependency;
                    let message = result.message.as_deref().filter(|_| is_cause)?;
                    Some(format!("Operation {number} got {}: {message}", result.status.code()))
                });
                self.message = failed.as_deref().map(cut);
            }
            // A 404 with a substatus is about the container or the session, and not the item.
            Err(error) if error.status == Status::NotFound && error.substatus.unwrap_or(0) == 0 => {
                self.missed_at = Some(account.clock().now);
            }
            _ => {}
        }
    }

    pub(super) fn note_answer(&mut self, call: &Call<'_>, kind: OperationKind, answer: &Answer) {
        let Err(error) = &answer.result else { return };
        self.message = Some(cut(&error.text));
        if matches!(kind, OperationKind::Create | OperationKind::Upsert)
            && call.body.len() <= PARSED_BYTES_MAX
            && let Ok(body) = Body::parse(&call.body)
        {
            self.id = body.view().get("id").and_then(|id| Some(cut(&id.as_str()?)));
        }
    }

    pub(super) fn unexplained_miss(&self) -> Option<Miss> {
        let (at, id) = (self.missed_at?, self.id.clone()?);
        Some(Miss { id, key: PartitionKey::parse(self.key.as_ref()?).ok()?, at })
    }

    pub(super) fn explain_miss(&mut self, absence: Option<Absence>) {
        self.missed_at = None;
        self.hint = absence.map(|absence| match absence {
            Absence::Expired { secs } => {
                format!("The item expired {} earlier.", format_duration(secs)).into()
            }
            Absence::OtherKey(key) => {
                format!("This id exists under another partition key, {key}.").into()
            }
        });
    }
}

fn cut(text: &str) -> Text {
    text[..text.floor_char_boundary(TEXT_BYTES_MAX)].into()
}

/// A key that is not JSON stands as a string.
fn as_json<S: Serializer>(key: &Option<Text>, serializer: S) -> Result<S::Ok, S::Error> {
    let parsed = |text: &Text| text.parse().unwrap_or_else(|_| Value::from(text.as_str()));
    key.as_ref().map(parsed).serialize(serializer)
}
