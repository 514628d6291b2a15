//! Deploys a template's resources, each after those that it depends on.

use serde_json::Value as Json;

use super::Template;
use crate::deployment::declaration::{Declaration, Instance};
use crate::error::{Error, Result, invalid};
use crate::evaluator::{Evaluator, copies};
use crate::ids::{self, GROUP_TYPE};
use crate::json::member;
use crate::provider::Scope;
use crate::value::{Object, Value};

/// The members of a resource that make up the body of its request.
const BODY: [&str; 5] = ["location", "kind", "tags", "identity", "properties"];

/// One instance of a declaration.
#[derive(Clone, Copy)]
pub(super) struct Resource<'a> {
    pub(super) declaration: &'a Declaration<'a>,
    instance: &'a Instance,
    index: usize,
}

impl Template<'_> {
    pub(super) fn deploy_resources(&self) -> Result<()> {
        self.declarations.iter().try_for_each(|declaration| {
            let all = self.tolerating(declaration, self.instances(declaration))?;
            all.into_iter().flatten().try_for_each(|it| self.deployed(it).map(drop))
        })
    }

    pub(super) fn instances<'a>(
        &self,
        declaration: &'a Declaration<'a>,
    ) -> Result<Vec<Resource<'a>>> {
        let instances = declaration.instances.get(|| {
            let count = match declaration.get("copy") {
                Json::Null => 1,
                copy => copies(&self.evaluator().json(member(copy, "count"))?)?,
            };
            self.run.budget.count_resources(count)?;
            Ok((0..count).map(|_| Instance::default()).collect())
        })?;
        let resource = |(index, instance)| Resource { declaration, instance, index };
        Ok(instances.iter().enumerate().map(resource).collect())
    }

    /// Deploys the resource, unless that is done. A module gives its outputs.
    pub(super) fn deployed<'a>(&self, resource: Resource<'a>) -> Result<Option<&'a Value>> {
        let deploy = || {
            let outcome = self.run.budget.nested(|| self.deploy_one(resource));
            Ok(self.tolerating(resource.declaration, outcome)?.flatten())
        };
        resource.instance.outputs.get(deploy).map(Option::as_ref)
    }

    pub(super) fn id<'a>(&self, resource: Resource<'a>) -> Result<&'a str> {
        let Resource { declaration, instance, .. } = resource;
        let work_out = || {
            let mut scope = self.scope_of(resource)?;
            scope.group =
                scope.group.filter(|_| !declaration.kind.eq_ignore_ascii_case(GROUP_TYPE));
            let below = match self.evaluate(resource, "scope")? {
                Value::Text(extended) if extended.starts_with('/') => extended.to_string(),
                Value::Text(extended) => format!("{}/providers/{extended}", scope.id()),
                _ => scope.id(),
            };
            ids::resource_id(&below, &declaration.kind, &self.name(resource)?)
        };
        instance.id.get(work_out).map(String::as_str)
    }

    /// The whole name, with those of its parents.
    pub(super) fn name(&self, resource: Resource<'_>) -> Result<String> {
        let name = self.evaluate(resource, "name")?;
        let name = name.as_text().map_err(|error| error.within("name"))?;
        let Some(parent) = resource.declaration.parent else { return Ok(name.to_owned()) };
        match self.instances(&self.declarations[parent])?[..] {
            [parent] => Ok(format!("{}/{name}", self.run.budget.nested(|| self.name(parent))?)),
            _ => {
                invalid("a resource that stands inside a loop must move to the top of the template")
            }
        }
    }

    pub(super) fn is_enabled(&self, resource: Resource<'_>) -> Result<bool> {
        match self.evaluate(resource, "condition")? {
            Value::Null => Ok(true),
            condition => condition.as_bool().map_err(|error| error.within("condition")),
        }
    }

    /// A fault stops the deployment only if it is in something that would be deployed.
    fn tolerating<T>(
        &self,
        declaration: &Declaration<'_>,
        outcome: Result<T>,
    ) -> Result<Option<T>> {
        match outcome.map_err(|error| error.within(declaration.describe())) {
            Err(Error::Invalid(cause))
                if !declaration.matters(&|kind| self.run.provider.has_type(kind)) =>
            {
                self.run.warn(format!("skipped {cause}"));
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }

    fn deploy_one(&self, resource: Resource<'_>) -> Result<Option<Value>> {
        let declaration = resource.declaration;
        if !self.is_enabled(resource)? {
            return Ok(None);
        }
        let is_ours = declaration.is_module() || self.run.provider.has_type(&declaration.kind);
        // The dependencies of a skipped resource hold too, since others may wait for them through it.
        self.deploy_dependencies(resource)?;
        if declaration.get("existing") == true {
            return Ok(None);
        }
        if !is_ours {
            self.run.skip(&declaration.kind, self.name(resource)?);
            return Ok(None);
        }
        if declaration.is_module() {
            return self.in_scope_of(resource, |it| self.deploy_module(resource, it)).map(Some);
        }
        let mut body = Object::default();
        for name in BODY.into_iter().filter(|name| !declaration.get(name).is_null()) {
            body.insert(name, self.evaluate(resource, name)?)?;
        }
        self.run.put(self.id(resource)?, &body.into()).map(|()| None)
    }

    fn deploy_dependencies(&self, resource: Resource<'_>) -> Result<()> {
        let listed = self.evaluate(resource, "dependsOn")?;
        for name in listed.as_array().unwrap_or_default().iter().filter(|it| !it.is_unknown()) {
            let name = name.as_text()?;
            let found = self.find(name)?;
            if found.is_none()
                && self.run.provider.has_type(&ids::type_and_name(name).0)
                && name.contains("/providers/")
            {
                return invalid(format!(
                    "it depends on {name}, which the template does not define"
                ));
            }
            found.into_iter().flatten().try_for_each(|it| self.deployed(it).map(drop))?;
        }
        Ok(())
    }

    fn deploy_module(&self, resource: Resource<'_>, evaluator: Evaluator<'_>) -> Result<Value> {
        let properties = resource.declaration.get("properties");
        if !member(properties, "templateLink").is_null() {
            return invalid("Cosmolite fetches no linked template; put it inline, as Bicep does");
        }
        let (name, json) = (self.name(resource)?, member(properties, "template"));
        let options = member(member(properties, "expressionEvaluationOptions"), "scope");
        let is_version_2 = !member(self.json, "languageVersion").is_null();
        let is_inner = options.as_str().map_or(is_version_2, |it| it.eq_ignore_ascii_case("inner"));
        let given = match member(properties, "parameters") {
            Json::Null => Object::default().into(),
            given => evaluator.json(given)?,
        };
        let (scope, outer) = (self.scope_of(resource)?, (!is_inner).then_some(evaluator));
        Template::new(self.run, json, &name, scope, &given, outer)?.deploy()
    }

    fn scope_of(&self, resource: Resource<'_>) -> Result<Scope> {
        let text = |name| match self.evaluate(resource, name)? {
            Value::Null => Ok(None),
            value => value.as_text().map(|it| Some(it.to_owned())),
        };
        let own = &self.context.scope;
        Ok(match (text("subscriptionId")?, text("resourceGroup")?) {
            (Some(subscription), group) => Scope { subscription, group },
            (None, group) => Scope { group: group.or(own.group.clone()), ..own.clone() },
        })
    }

    fn evaluate(&self, resource: Resource<'_>, name: &str) -> Result<Value> {
        let value = self.in_scope_of(resource, |it| it.json(resource.declaration.get(name)));
        value.map_err(|error| error.within(name))
    }

    fn in_scope_of<T>(&self, resource: Resource<'_>, body: impl FnOnce(Evaluator<'_>) -> T) -> T {
        match resource.declaration.loop_name() {
            Some(name) => self.evaluator().in_main_loop(name, resource.index, body),
            None => body(self.evaluator()),
        }
    }
}
