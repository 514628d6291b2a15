//! A write with a trigger before it, after it, or both, all in one transaction.

use cosmolite_model::{Document, PartitionKey, Value, json};

use super::Host;
use crate::catalog::Keys;
use crate::ops::items::point::item_reply;
use crate::ops::txn::{Call, Lease};
use crate::schema::Script;
use crate::store::Item;
use crate::support::halt::Attempt;
use crate::{
    Error, ItemAction, ItemOperation, Outcome, Result, ScriptKind, ScriptRole, Triggers, Work,
};

pub(crate) fn execute(
    call: &mut Call<'_>,
    key: Option<&PartitionKey>,
    write: &ItemOperation,
    triggers: &Triggers,
) -> Attempt<Outcome> {
    let key = call.admit_key(key)?;
    let operation = operation_type(&write.action);
    let (pre, post) = triggers.ids()?;
    let pre = pre.map(|id| find(call, id, "Pre", operation)).transpose()?;
    let post = post.map(|id| find(call, id, "Post", operation)).transpose()?;
    let lease = Lease::acquire_for(call, Keys::One(key.epk.clone()), Work::Script)?;

    let mut write = write.clone();
    let mut host = Host::begin(call, &lease, key);
    let stored = write.action.name().map(|name| host.look_up(name)).transpose()?;
    // A write to an item that is missing fails before any trigger has run.
    if let Some(trigger) = pre.filter(|_| !matches!(stored, Some(None))) {
        let request = request_body(&write.action, stored.as_ref().and_then(Option::as_deref))?;
        let role = ScriptRole::PreTrigger { operation, request };
        if let (Some(new), Some(body)) = (host.run(trigger, role)?, write.action.body_mut()) {
            *body = new.into();
        }
    }
    let mut reply = item_reply(host.apply(&write)?, None);
    if let Some(trigger) = post {
        let shown = match &mut reply {
            Outcome::Resource(resource) => Some(&mut resource.document),
            _ => None,
        };
        let response = shown.as_ref().map(|document| document.as_str().to_owned());
        let request = request_body(&write.action, stored.flatten().as_deref())?;
        let role = ScriptRole::PostTrigger { operation, request, response };
        if let (Some(new), Some(document)) = (host.run(trigger, role)?, shown) {
            *document = Document::parse(new.as_bytes())?;
        }
    }
    if let (Some(lsn), Outcome::Resource(resource)) = (host.commit()?, &mut reply) {
        resource.item_lsn = Some(lsn);
    }
    Ok(reply)
}

fn operation_type(action: &ItemAction) -> &'static str {
    match action {
        ItemAction::Create { .. } => "Create",
        ItemAction::Upsert { .. } => "Upsert",
        ItemAction::Read { .. } => "Read",
        ItemAction::Replace { .. } => "Replace",
        ItemAction::Patch { .. } => "Patch",
        ItemAction::Delete { .. } => "Delete",
    }
}

/// A delete shows the stored item as its body, and a replace shows that item's links in its own.
fn request_body(action: &ItemAction, stored: Option<&Item>) -> Result<Option<String>> {
    let Some(body) = action.body() else {
        return Ok(stored.map(|it| it.document.as_str().to_owned()));
    };
    let mut body = json::parse(body)?;
    if let (ItemAction::Replace { .. }, Some(stored), Value::Object(members)) =
        (action, stored, &mut body)
    {
        let link = |name: &str| Some((name.into(), stored.document.view().get(name)?.to_value()));
        std::sync::Arc::make_mut(members).extend(["_rid", "_self"].into_iter().filter_map(link));
    }
    Ok(Some(body.to_string()))
}

/// The trigger with this id, if it runs at that time and for this operation.
fn find<'a>(call: &mut Call<'a>, id: &str, timing: &str, operation: &str) -> Result<&'a Script> {
    let refusal = |cause: &str| {
        Error::bad_request(format!("The input trigger '{id}' for the document {cause}."))
    };
    let script = call.find_script(ScriptKind::Trigger, &id.into()).and_then(|entry| entry.script());
    match script.and_then(|script| Some((script, script.trigger?))) {
        None => Err(refusal("is not present in the collection")),
        Some((_, trigger)) if trigger.timing != timing => {
            Err(refusal(&format!("does not have the triggerType '{timing}'")))
        }
        Some((_, trigger)) if !trigger.covers(operation) => {
            Err(refusal(&format!("does not have a triggerOperation that covers {operation}")))
        }
        Some((script, _)) => Ok(script),
    }
}
