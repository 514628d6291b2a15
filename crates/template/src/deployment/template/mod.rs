//! One template with its parameters: the top one, or that of a module.
//!
//! Its parts call on each other as they are needed. An expression may read a resource, which is
//! then deployed first, whose properties are expressions in turn. The budget bounds that recursion.

mod references;
mod resources;

use std::collections::HashMap;

use serde_json::Value as Json;

use super::context::Context;
use super::declaration::Declaration;
use super::memo::Memo;
use super::run::Run;
use crate::error::{Result, invalid};
use crate::evaluator::{Environment, Evaluator};
use crate::functions::check_count;
use crate::json::{items, member, members};
use crate::parameters::{Types, type_name};
use crate::provider::Scope;
use crate::value::{Object, Value};

pub(super) struct Template<'a> {
    json: &'a Json,
    run: &'a Run<'a>,
    context: Context<'a>,
    /// Each parameter that was given has an object with its `value`.
    given: &'a Object,
    /// The keys of these two are in lower case.
    parameters: HashMap<String, Named<'a>>,
    variables: HashMap<String, Named<'a>>,
    declarations: Vec<Declaration<'a>>,
    /// A nested template of the older kind has its expressions evaluated by its parent.
    outer: Option<Evaluator<'a>>,
}

struct Named<'a> {
    json: &'a Json,
    is_loop: bool,
    value: Memo<Value>,
}

impl<'a> Template<'a> {
    pub(super) fn new(
        run: &'a Run<'a>,
        json: &'a Json,
        name: &'a str,
        scope: Scope,
        given: &'a Value,
        outer: Option<Evaluator<'a>>,
    ) -> Result<Self> {
        let named = |is_loop| {
            move |(name, json): (&str, &'a Json)| {
                (name.to_lowercase(), Named { json, is_loop, value: Memo::default() })
            }
        };
        let variables = member(json, "variables");
        let loops = items(member(variables, "copy")).iter();
        let loops = loops.filter_map(|copy| Some((member(copy, "name").as_str()?, copy)));
        Ok(Self {
            parameters: members(member(json, "parameters")).map(named(false)).collect(),
            variables: members(variables).map(named(false)).chain(loops.map(named(true))).collect(),
            declarations: Declaration::list(json)?,
            context: Context { run, name, scope },
            given: given.as_object()?,
            json,
            run,
            outer,
        })
    }

    /// Returns the outputs, each with its `type` and its `value`.
    pub(super) fn deploy(&self) -> Result<Value> {
        self.check_parameters()?;
        self.deploy_resources()?;
        let mut outputs = Object::default();
        for (name, declared) in members(member(self.json, "outputs")) {
            let within = |error: crate::Error| error.within(format_args!("output '{name}'"));
            if let Some(value) = self.output(declared).map_err(within)? {
                let kind = type_name(self.json, declared).into();
                outputs.insert(name, Value::object([("type", kind), ("value", value)])?)?;
            }
        }
        Ok(outputs.into())
    }

    fn output(&self, declared: &Json) -> Result<Option<Value>> {
        let evaluator = self.evaluator();
        if let Value::Bool(false) = evaluator.json(member(declared, "condition"))? {
            return Ok(None);
        }
        match member(declared, "copy") {
            Json::Null => evaluator.json(member(declared, "value")).map(Some),
            copy => evaluator.repeat(copy).map(Some),
        }
    }

    fn evaluator(&self) -> Evaluator<'_> {
        self.outer.unwrap_or(Evaluator::new(self, &self.run.budget))
    }

    fn types(&self) -> Types<'_> {
        Types { template: self.json, budget: &self.run.budget }
    }

    /// Defaults are left until they are wanted, since most serve resources that are skipped.
    fn check_parameters(&self) -> Result<()> {
        let declared = || members(member(self.json, "parameters"));
        if let Some((name, _)) =
            self.given.iter().find(|(name, _)| !self.parameters.contains_key(&name.to_lowercase()))
        {
            let names: Vec<_> = declared().map(|(name, _)| name).collect();
            return invalid(format!("the template has no parameter '{name}'; it has {names:?}"));
        }
        declared()
            .filter(|(name, it)| self.given.get(name).is_some() || default_of(it).is_none())
            .try_for_each(|(name, _)| self.parameter(name).map(drop))
    }

    fn parameter(&self, name: &str) -> Result<Value> {
        let Some(Named { json, value, .. }) = self.parameters.get(&name.to_lowercase()) else {
            return invalid(format!("the template has no parameter '{name}'"));
        };
        let work_out = || {
            let given = |part: &str| self.given.get(name).and_then(|it| it.at(&part.into()));
            let value = match (given("value"), default_of(json)) {
                (None, _) if given("reference").is_some() => {
                    Value::unknown(format!("the parameter '{name}', which is in a key vault"))
                }
                (None | Some(Value::Null), Some(default)) => return self.evaluator().json(default),
                (Some(value), _) => value,
                (None, None) => {
                    let takes_null = self.types().check(json, &Value::Null).is_ok();
                    return if takes_null { Ok(Value::Null) } else { invalid("it needs a value") };
                }
            };
            self.types().check(json, &value).map(|()| value)
        };
        value.get(work_out).cloned().map_err(|it| it.within(format_args!("parameter '{name}'")))
    }

    fn variable(&self, name: &str) -> Result<Value> {
        let Some(Named { json, is_loop, value }) = self.variables.get(&name.to_lowercase()) else {
            return invalid(format!("the template has no variable '{name}'"));
        };
        let evaluator = self.evaluator();
        let work_out = || if *is_loop { evaluator.repeat(json) } else { evaluator.json(json) };
        value.get(work_out).cloned().map_err(|it| it.within(format_args!("variable '{name}'")))
    }

    /// Calls a function that the template defines.
    fn own_function(&self, function: &str, arguments: &[Value]) -> Option<Result<Value>> {
        let (namespace, name) = function.split_once('.')?;
        let is_ours = |it: &&Json| {
            member(it, "namespace").as_str().is_some_and(|it| it.eq_ignore_ascii_case(namespace))
        };
        let group = items(member(self.json, "functions")).iter().find(is_ours)?;
        let defined = Some(member(member(group, "members"), name)).filter(|it| !it.is_null())?;
        let declared = items(member(defined, "parameters"));
        let scope = FunctionScope { template: self, declared, arguments };
        let body = member(member(defined, "output"), "value");
        let result = check_count(arguments.len(), declared.len()..=declared.len())
            .and_then(|()| Evaluator::new(&scope, &self.run.budget).json(body));
        Some(result.map_err(|error| error.within(format_args!("{name}()"))))
    }
}

/// A default of null differs from none.
fn default_of(parameter: &Json) -> Option<&Json> {
    members(parameter).find(|(name, _)| name.eq_ignore_ascii_case("defaultValue")).map(|it| it.1)
}

fn only_name(arguments: &[Value]) -> Result<&str> {
    check_count(arguments.len(), 1..=1).and_then(|()| arguments[0].as_text())
}

impl Environment for Template<'_> {
    fn call(&self, function: &str, arguments: &[Value]) -> Option<Result<Value>> {
        match function {
            "parameters" => Some(only_name(arguments).and_then(|name| self.parameter(name))),
            "variables" => Some(only_name(arguments).and_then(|name| self.variable(name))),
            _ => self
                .own_function(function, arguments)
                .or_else(|| self.read(function, arguments))
                .or_else(|| self.context.call(function, arguments)),
        }
    }
}

/// In the body of a function, `parameters` gives its arguments.
struct FunctionScope<'a> {
    template: &'a dyn Environment,
    declared: &'a [Json],
    arguments: &'a [Value],
}

impl Environment for FunctionScope<'_> {
    fn call(&self, function: &str, arguments: &[Value]) -> Option<Result<Value>> {
        if function != "parameters" {
            return self.template.call(function, arguments);
        }
        Some(only_name(arguments).and_then(|name| {
            let is_it = |it: &Json| {
                member(it, "name").as_str().is_some_and(|it| it.eq_ignore_ascii_case(name))
            };
            match self.declared.iter().position(is_it) {
                Some(place) => Ok(self.arguments[place].clone()),
                None => invalid(format!("the function has no parameter '{name}'")),
            }
        }))
    }
}
