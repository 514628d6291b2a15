//! A write with a trigger before it, after it, or both, all in one transaction.

use std::sync::Arc;

use cosmolite_model::{Document, PartitionKey, json};

use super::Session;
use crate::ops::items::item_reply;
use crate::ops::txn::Call;
use crate::{
    Error, ItemAction, ItemOperation, Outcome, Resource, Result, ScriptKind, ScriptRole, Triggers,
};

pub(crate) fn execute(
    call: &mut Call<'_>,
    key: Option<&PartitionKey>,
    write: &ItemOperation,
    triggers: &Triggers,
) -> Result<Outcome> {
    call.pace.allow_blocking()?;
    let key = call.admit_key(key)?;
    let operation = operation_type(&write.action);
    let pre = find(call, triggers.pre.as_deref(), "Pre", operation)?;
    let post = find(call, triggers.post.as_deref(), "Post", operation)?;

    let mut write = write.clone();
    let mut session = Session::begin(call, key)?;
    if let Some(trigger) = pre {
        let role = ScriptRole::PreTrigger { operation, request: request_body(&write)? };
        if let (Some(new), Some(body)) = (session.run(&trigger, role)?, write.action.body_mut()) {
            *body = new.into();
        }
    }
    let mut reply = item_reply(session.apply(&write)?, None);
    if let Some(trigger) = post {
        let shown = match &mut reply {
            Outcome::Resource(resource) => Some(&mut resource.document),
            _ => None,
        };
        let response = shown.as_ref().map(|document| document.as_str().to_owned());
        let role = ScriptRole::PostTrigger { operation, request: request_body(&write)?, response };
        if let (Some(new), Some(document)) = (session.run(&trigger, role)?, shown) {
            *document = Document::parse(new.as_bytes())?;
        }
    }
    if let (Some(lsn), Outcome::Resource(resource)) = (session.commit()?, &mut reply) {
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

fn request_body(write: &ItemOperation) -> Result<Option<String>> {
    let checked = write.action.body().map(|body| json::parse(body)).transpose()?;
    Ok(checked.map(|body| body.to_string()))
}

/// The trigger that a header names, if it is of this type and for this operation.
fn find(
    call: &Call<'_>,
    header: Option<&str>,
    trigger_type: &str,
    operation: &str,
) -> Result<Option<Arc<Resource>>> {
    let mut ids = header.unwrap_or_default().split(',').map(str::trim).filter(|id| !id.is_empty());
    let Some(id) = ids.next() else { return Ok(None) };
    if ids.next().is_some() {
        let text = "Only one pre-trigger and one post-trigger can be specified for an operation.";
        return Err(Error::bad_request(text));
    }
    let refusal = |fault: &str| {
        Error::bad_request(format!("The input trigger '{id}' for the document {fault}."))
    };
    let trigger = super::find(call, ScriptKind::Trigger, &id.into())
        .ok_or_else(|| refusal("is not present in the collection"))?;
    let is =
        |member, word| trigger.text(member).is_some_and(|text| text.eq_ignore_ascii_case(word));
    if !is("triggerType", trigger_type) {
        return Err(refusal(&format!("does not have the triggerType '{trigger_type}'")));
    }
    let is_for = |word| is("triggerOperation", word);
    let is_update = matches!(operation, "Replace" | "Patch");
    if !(is_for("All") || is_for(operation) || (is_update && is_for("Update"))) {
        return Err(refusal(&format!("does not have a triggerOperation that covers {operation}")));
    }
    Ok(Some(trigger))
}
