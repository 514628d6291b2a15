//! Evaluates the expressions and the loops in a template's JSON.

use serde_json::Value as Json;

use crate::error::{Result, invalid};
use crate::functions::{self, check_count};
use crate::json::member;
use crate::limits::{self, Budget, COPIES_MAX};
use crate::syntax::{self, Call, Expression};
use crate::value::{Object, Value};

/// Gives the functions whose result depends on where they are called, such as `parameters`.
pub(crate) trait Environment {
    /// `function` is in lower case. `None` means that there is no such function here.
    fn call(&self, function: &str, arguments: &[Value]) -> Option<Result<Value>>;
}

#[derive(Clone, Copy)]
pub(crate) struct Evaluator<'a> {
    environment: &'a dyn Environment,
    budget: &'a Budget,
    bindings: Option<&'a Binding<'a>>,
}

/// The index of a loop or the parameter of a lambda, and the bindings around it.
struct Binding<'a> {
    function: &'static str,
    name: &'a str,
    value: Value,
    outer: Option<&'a Binding<'a>>,
}

const LOOP: &str = "copyindex";
const LAMBDA: &str = "lambdavariables";

impl<'a> Evaluator<'a> {
    pub(crate) fn new(environment: &'a dyn Environment, budget: &'a Budget) -> Self {
        Self { environment, budget, bindings: None }
    }

    pub(crate) fn json(self, json: &Json) -> Result<Value> {
        let value = self.budget.nested(|| match json {
            Json::String(text) => self.expression(&syntax::parse(text)?),
            Json::Array(items) => Value::try_array(items.iter().map(|item| self.json(item))),
            Json::Object(_) => self.object(json),
            scalar => Value::from_json(scalar),
        })?;
        self.budget.count_built(value.own_bytes()).map(|()| value)
    }

    /// Runs `body` as one turn of the loop of a resource or an output. `copyIndex` finds that with
    /// or without its name.
    pub(crate) fn in_main_loop<T>(
        self,
        name: &str,
        index: usize,
        body: impl FnOnce(Evaluator<'_>) -> T,
    ) -> T {
        self.bind(LOOP, "", index.into(), |it| it.bind(LOOP, name, index.into(), body))
    }

    /// The `input` of a `copy` object, once for each of its `count`.
    pub(crate) fn repeat(self, copy: &Json) -> Result<Value> {
        let count = self.json(member(copy, "count"))?;
        if count.is_unknown() {
            return Ok(count);
        }
        let input = |it: Evaluator<'_>| it.json(member(copy, "input"));
        let turn = |index: usize| match member(copy, "name").as_str() {
            Some(name) => self.bind(LOOP, name, index.into(), input),
            None => self.in_main_loop("", index, input),
        };
        Value::try_array((0..copies(&count)?).map(turn))
    }

    fn bind<T>(
        self,
        function: &'static str,
        name: &str,
        value: Value,
        body: impl FnOnce(Evaluator<'_>) -> T,
    ) -> T {
        let binding = Binding { function, name, value, outer: self.bindings };
        body(Evaluator { bindings: Some(&binding), ..self })
    }

    fn object(self, json: &Json) -> Result<Value> {
        let mut object = Object::default();
        for (name, value) in crate::json::members(json) {
            if let Some(loops) = value.as_array().filter(|_| name.eq_ignore_ascii_case("copy")) {
                for copy in loops {
                    let name = self.json(member(copy, "name"))?;
                    object.insert(name.as_text()?, self.repeat(copy)?)?;
                }
                continue;
            }
            let key = self.expression(&syntax::parse(name)?)?;
            if key.is_unknown() {
                return Ok(key);
            }
            object.insert(key.as_text()?, self.json(value).map_err(|it| it.within(name))?)?;
        }
        Ok(object.into())
    }

    fn expression(self, expression: &Expression) -> Result<Value> {
        let Call { function, arguments, path } = match expression {
            Expression::Integer(value) => return Ok(Value::Integer(*value)),
            Expression::Text(text) => {
                return self.budget.count_built(text.len()).map(|()| text.as_str().into());
            }
            Expression::Call(call) => call,
        };
        self.budget.nested(|| {
            let result = self.call(function, arguments)?;
            path.iter().try_fold(result, |value, index| {
                let index = self.expression(index)?;
                value.at(&index).map_or_else(|| missing(&value, &index), Ok)
            })
        })
    }

    fn call(self, name: &str, arguments: &[Expression]) -> Result<Value> {
        let function = name.to_ascii_lowercase();
        if let Some(result) = self.lazy(&function, arguments) {
            return result;
        }
        let values = arguments.iter().map(|it| self.expression(it)).collect::<Result<Vec<_>>>()?;
        if let Some(result) = functions::call(&function, &values) {
            let value = result.map_err(|error| error.within(format_args!("{name}()")))?;
            limits::check_value_bytes(value.bytes())?;
            return self.budget.count_built(value.own_bytes()).map(|()| value);
        }
        match function.as_str() {
            LOOP => self.copy_index(&values),
            LAMBDA => self.bound(LAMBDA, values.first().map_or(Ok(""), Value::as_text)?),
            _ => match self.environment.call(&function, &values) {
                Some(result) => result,
                None => invalid(format!("the template function '{name}' is not known")),
            },
        }
    }

    fn copy_index(self, arguments: &[Value]) -> Result<Value> {
        let (name, offset) = match arguments {
            [Value::Text(name), offset @ ..] => (&**name, offset),
            offset => ("", offset),
        };
        let offset = offset.first().map_or(Ok(0), Value::as_integer)?;
        Ok(Value::Integer(self.bound(LOOP, name)?.as_integer()?.saturating_add(offset)))
    }

    fn bound(self, function: &str, name: &str) -> Result<Value> {
        let mut bindings = std::iter::successors(self.bindings, |binding| binding.outer);
        match bindings.find(|it| it.function == function && it.name.eq_ignore_ascii_case(name)) {
            Some(binding) => Ok(binding.value.clone()),
            None if function == LOOP => invalid(format!("copyIndex({name}) is outside its loop")),
            None => invalid(format!("no lambda has the parameter '{name}'")),
        }
    }

    /// The functions that choose which of their arguments to evaluate, and how often.
    fn lazy(self, function: &str, arguments: &[Expression]) -> Option<Result<Value>> {
        let counts = match function {
            "if" | "reduce" => 3..=3,
            "and" | "or" | "coalesce" => 1..=usize::MAX,
            "filter" | "map" | "mapvalues" | "groupby" | "sort" => 2..=2,
            "toobject" => 2..=3,
            _ => return None,
        };
        let counted = check_count(arguments.len(), counts);
        Some(counted.map_err(|it| it.within(format_args!("{function}()"))).and_then(|()| {
            match (function, self.expression(&arguments[0])?) {
                (_, unknown @ Value::Unknown(_)) => Ok(unknown),
                ("if", test) => self.expression(&arguments[if test.as_bool()? { 1 } else { 2 }]),
                ("and" | "or" | "coalesce", first) => {
                    self.until_decided(function, first, arguments)
                }
                (_, input) => {
                    let value = self.with_lambda(function, &input, &arguments[1..])?;
                    self.budget.count_built(value.own_bytes()).map(|()| value)
                }
            }
        }))
    }

    fn until_decided(self, function: &str, first: Value, all: &[Expression]) -> Result<Value> {
        let mut value = first;
        for next in &all[1..] {
            let is_decided = match function {
                "coalesce" => !matches!(value, Value::Null),
                _ => value.is_unknown() || value.as_bool()? == (function == "or"),
            };
            if is_decided {
                break;
            }
            value = self.expression(next)?;
        }
        Ok(value)
    }

    fn with_lambda(self, function: &str, input: &Value, rest: &[Expression]) -> Result<Value> {
        let apply = |values: &[Value]| self.apply(&rest[0], values);
        if function == "mapvalues" {
            let mut mapped = Object::default();
            for (name, value) in input.as_object()?.iter() {
                mapped.insert(name, apply(std::slice::from_ref(value))?)?;
            }
            return Ok(mapped.into());
        }
        let mut items = input.as_array()?.iter().cloned().zip((0_usize..).map(Value::from));
        match function {
            "map" => Value::try_array(items.map(|(item, index)| apply(&[item, index]))),
            "filter" => Value::try_array(items.filter_map(|(item, index)| {
                let passes = apply(&[item.clone(), index]).and_then(|it| it.as_bool());
                passes.map(|passes| passes.then_some(item)).transpose()
            })),
            "reduce" => items.try_fold(self.expression(&rest[0])?, |total, (item, index)| {
                self.apply(&rest[1], &[total, item, index])
            }),
            "sort" => {
                // The standard sort may panic if the lambda is no order, and an insertion cannot.
                let mut sorted: Vec<Value> = Vec::new();
                for (item, _) in items {
                    let (mut low, mut high) = (0, sorted.len());
                    while low < high {
                        let middle = low.midpoint(high);
                        match apply(&[item.clone(), sorted[middle].clone()])?.as_bool()? {
                            true => high = middle,
                            false => low = middle + 1,
                        }
                    }
                    sorted.insert(low, item);
                }
                Value::array(sorted)
            }
            _ => {
                let mut object = Object::default();
                for (item, _) in items {
                    let name = apply(std::slice::from_ref(&item))?;
                    let value = match (function, rest.get(1), object.get(name.as_text()?)) {
                        ("groupby", _, group) => {
                            let earlier = group.map_or(Ok(&[][..]), Value::as_array)?;
                            Value::array(earlier.iter().cloned().chain([item]))?
                        }
                        (_, Some(lambda), _) => self.apply(lambda, &[item])?,
                        _ => item,
                    };
                    object.insert(name.as_text()?, value)?;
                }
                Ok(object.into())
            }
        }
    }

    fn apply(self, lambda: &Expression, values: &[Value]) -> Result<Value> {
        match lambda {
            Expression::Call(call) if call.function.eq_ignore_ascii_case("lambda") => {
                self.budget.nested(|| self.bind_parameters(&call.arguments, values))
            }
            _ => invalid("expected a lambda"),
        }
    }

    /// `rest` is the names of the parameters that are not bound yet, and then the body.
    fn bind_parameters(self, rest: &[Expression], values: &[Value]) -> Result<Value> {
        match (rest, values) {
            ([body], _) => self.expression(body),
            ([Expression::Text(name), rest @ ..], [value, values @ ..]) => {
                self.bind(LAMBDA, name, value.clone(), |it| it.bind_parameters(rest, values))
            }
            _ => invalid("a lambda has the names of its parameters, and then its body"),
        }
    }
}

pub(crate) fn copies(count: &Value) -> Result<usize> {
    let count = count.as_count().map_err(|error| error.within("count"))?;
    limits::check(count, COPIES_MAX, "copies in a loop").map(|()| count)
}

fn missing(value: &Value, index: &Value) -> Result<Value> {
    let index = functions::display(index)?;
    let Value::Object(object) = value else {
        return invalid(format!("{} has nothing at '{index}'", value.describe()));
    };
    let names: Vec<_> = object.iter().map(|(name, _)| name).take(30).collect();
    invalid(format!("there is no property '{index}'; the object has {names:?}"))
}
