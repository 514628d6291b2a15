//! Changes to the account's options, roles and annotations.

use std::sync::Arc;

use serde_json::Value;

use super::regions;
use crate::catalog::{AccountProperties, Catalog, Shared};
use crate::ops::replication;
use crate::{AccountOptions, Error, RegionLayout, Result, RoleChange};

const ANNOTATIONS_MAX: usize = 2000;
const ANNOTATION_BYTES_MAX: usize = 128 * 1024;

/// Writers wait while the regions change.
pub(crate) fn configure(
    shared: &Shared,
    options: AccountOptions,
    layout: &RegionLayout,
) -> Result<()> {
    let _no_purge = shared.maintenance();
    let mut writer = shared.writer();
    shared.recorder.check_writable()?;
    let before = writer.draft();
    let old = before.properties.options;
    if options.billing != old.billing
        && (before.containers().next().is_some() || before.provisions().next().is_some())
    {
        return Err(Error::plain_bad_request(
            "The account cannot change between serverless and provisioned throughput while it has \
             containers or throughput. Delete those, or start the emulator with that --billing.",
        ));
    }
    let transition = regions::plan_layout(shared, &before, layout)?;
    let mut planned = before.clone();
    planned.properties.options = options;
    planned.properties.topology = Arc::new(transition.next.clone());
    transition.next.check(options.billing, options.consistency)?;
    planned.check_total_throughput()?;

    let mut unresolved = Vec::new();
    if transition.next.layout() != before.properties.topology.layout() {
        unresolved = regions::carry_out(shared, &mut writer, &transition);
    }
    let mut next = writer.draft();
    next.properties.options = options;
    if options.continuous_backup != old.continuous_backup {
        follow_backup_policy(&mut next)?;
    }
    if options != old {
        let _atomic = shared.recorder.group();
        writer.record_state(&next, shared.clock.state());
        writer.publish(next);
    }
    drop(writer);
    replication::publish(shared, unresolved);
    Ok(())
}

pub(crate) fn change_roles(shared: &Shared, change: &RoleChange) -> Result<()> {
    edit(shared, |properties| Arc::make_mut(&mut properties.roles).apply(change))
}

pub(crate) fn annotate(shared: &Shared, key: &str, value: Option<Value>) -> Result<()> {
    edit(shared, |properties| {
        let annotations = Arc::make_mut(&mut properties.annotations);
        let bytes = key.len() + value.as_ref().map_or(0, |value| value.to_string().len());
        match value {
            Some(value) => annotations.insert(key.to_owned(), Arc::new(value)),
            None => annotations.remove(key),
        };
        if bytes <= ANNOTATION_BYTES_MAX && annotations.len() <= ANNOTATIONS_MAX {
            return Ok(());
        }
        Err(Error::plain_bad_request(format!(
            "Cosmolite keeps at most {ANNOTATIONS_MAX} groups, accounts and deployments, of at \
             most {ANNOTATION_BYTES_MAX} bytes each."
        )))
    })
}

fn edit(shared: &Shared, change: impl FnOnce(&mut AccountProperties) -> Result<()>) -> Result<()> {
    let mut writer = shared.writer();
    shared.recorder.check_writable()?;
    let mut next = writer.draft();
    change(&mut next.properties).map(|()| writer.publish(next))
}

/// Whether a container keeps history is part of its definition.
fn follow_backup_policy(catalog: &mut Catalog) -> Result<()> {
    let containers: Vec<_> = catalog.containers().map(|container| container.rid()).collect();
    containers.into_iter().try_for_each(|container| catalog.redefine(container))
}
