//! The functions that read resources, and the ways in which a template names one.

use super::Template;
use super::resources::Resource;
use crate::error::{Error, Result, invalid};
use crate::ids;
use crate::value::Value;

const SECURE_OUTPUTS: &str = "listoutputswithsecurevalues";

impl Template<'_> {
    pub(super) fn read(&self, function: &str, arguments: &[Value]) -> Option<Result<Value>> {
        let is_known = matches!(function, "reference" | "references" | "resourceinfo");
        if !is_known && !function.starts_with("list") {
            return None;
        }
        Some(match arguments {
            [] => invalid(format!("{function}() needs a resource")),
            [unknown @ Value::Unknown(_), ..] => Ok(unknown.clone()),
            [name, options @ ..] => {
                name.as_text().and_then(|it| self.read_named(function, it, options))
            }
        })
    }

    fn read_named(&self, function: &str, name: &str, options: &[Value]) -> Result<Value> {
        let is_full = |it: &Value| it.as_text().is_ok_and(|it| it.eq_ignore_ascii_case("full"));
        let part = |whole: Value| match options.iter().any(is_full) {
            true => whole,
            false => whole.at(&"properties".into()).unwrap_or(Value::Null),
        };
        let found = self.find(name)?;
        if function == "references" {
            let all = found.into_iter().flatten();
            return Value::try_array(all.map(|it| self.whole(it).map(part)));
        }
        let resource = found.and_then(|all| all.first().copied());
        let id = || match resource {
            Some(resource) => self.id(resource).map(str::to_owned),
            None if name.starts_with('/') => Ok(name.to_owned()),
            None if name.contains('/') => {
                Ok(format!("{}/providers/{name}", self.context.scope.id()))
            }
            None => invalid(format!("the template has no resource '{name}'")),
        };
        let whole = || resource.map_or_else(|| self.run.get(&id()?), |it| self.whole(it));
        match function {
            "reference" => whole().map(part),
            "resourceinfo" => self.run.stand_in(&id()?),
            SECURE_OUTPUTS => {
                let outputs = part(whole()?).at(&"outputs".into()).unwrap_or(Value::Null);
                let Value::Object(outputs) = &outputs else { return Ok(outputs) };
                let value = |it: &Value| it.at(&"value".into()).unwrap_or(Value::Null);
                Value::object(outputs.iter().map(|(name, output)| (name, value(output))))
            }
            action => {
                resource.map(|it| self.deployed(it)).transpose()?;
                self.run.list(&id()?, action)
            }
        }
    }

    /// The resource once it is deployed.
    fn whole(&self, resource: Resource<'_>) -> Result<Value> {
        let declaration = resource.declaration;
        if let Some(outputs) = self.deployed(resource)? {
            let properties = Value::object([("outputs", outputs.clone())])?;
            return Value::object([("properties", properties)]);
        }
        match lenient(self.is_enabled(resource))?.zip(lenient(self.id(resource))?) {
            Some((true, id)) if !declaration.is_module() => self.run.get(id),
            _ => Ok(Value::unknown(format!("{}, which is not deployed", declaration.describe()))),
        }
    }

    /// The resources that a symbol, a loop's name, an id or a name stands for.
    pub(super) fn find(&self, name: &str) -> Result<Option<Vec<Resource<'_>>>> {
        let indexed = name.strip_suffix(']').and_then(|it| it.rsplit_once('['));
        let indexed = indexed.and_then(|(symbol, index)| Some((symbol, index.parse().ok()?)));
        let symbol = Some(indexed.map_or(name, |(symbol, _)| symbol));
        let mut declarations = self.declarations.iter();
        if let Some(declaration) =
            declarations.find(|it| [it.symbol, it.loop_name()].contains(&symbol))
        {
            let all = lenient(self.instances(declaration))?.unwrap_or_default();
            return Ok(Some(match indexed {
                Some((_, index)) => all.into_iter().nth(index).into_iter().collect(),
                None => all,
            }));
        }
        let (wanted, mut found) = (name.to_lowercase(), Vec::new());
        let ending = format!("/{}", wanted.trim_start_matches('/'));
        let kind = wanted.starts_with('/').then(|| ids::type_and_name(name).0);
        for declaration in &self.declarations {
            if kind.as_ref().is_some_and(|it| !it.eq_ignore_ascii_case(&declaration.kind)) {
                continue;
            }
            for resource in lenient(self.instances(declaration))?.into_iter().flatten() {
                let id = lenient(self.id(resource))?.map(str::to_lowercase);
                if id.is_some_and(|id| id.ends_with(&ending))
                    || kind.is_none()
                        && lenient(self.name(resource))?
                            .is_some_and(|it| it.to_lowercase() == wanted)
                {
                    found.push(resource);
                }
            }
        }
        // Two declarations may have one name, if their conditions exclude each other.
        if found.len() > 1 {
            found.retain(|it| self.is_enabled(*it).unwrap_or(true));
            return Ok(Some(found));
        }
        Ok((!found.is_empty()).then_some(found))
    }
}

/// A search passes over a resource with a fault, which is reported when its own turn comes.
fn lenient<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(Error::Invalid(_)) => Ok(None),
        outcome => outcome.map(Some),
    }
}
