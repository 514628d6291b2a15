//! User-defined functions. They run on the same thread as their page of the query, since handing a
//! row to another would take longer than the call.

use cosmolite_engine::{Result, ScriptTimer, Udf};
use cosmolite_model::limits::PAGE_BYTES_MAX;
use cosmolite_model::{Value, json};
use rquickjs::function::Args;
use rquickjs::{CaughtError, Context, Ctx, Exception, Function, IntoJs, Persistent, Runtime};

use crate::{failure, sandbox, source};

/// The function comes first, since it must be dropped before the runtime that `context` keeps.
struct Loaded {
    function: Persistent<Function<'static>>,
    context: Context,
    timer: ScriptTimer,
}

/// The functions share one heap, but each has a global scope of its own.
pub(crate) fn load(sources: &[String], timer: &ScriptTimer) -> Result<Vec<Udf>> {
    let deadline = timer.clone();
    let runtime = sandbox::runtime(move || deadline.check().is_err())?;
    let load_one = |source: &String| {
        let loaded = Loaded::new(&runtime, source, timer)?;
        Ok(Box::new(move |arguments: &[Value]| loaded.call(arguments)) as Udf)
    };
    sources.iter().map(load_one).collect()
}

impl Loaded {
    fn new(runtime: &Runtime, source: &str, timer: &ScriptTimer) -> Result<Self> {
        let context = sandbox::context(runtime)?;
        let function = context.with(|ctx| {
            sandbox::install_globals(&ctx, timer.clone()).map_err(failure::internal)?;
            source::compile(&ctx, source).map(|function| Persistent::save(&ctx, function))
        })?;
        Ok(Self { function, context, timer: timer.clone() })
    }

    fn call(&self, arguments: &[Value]) -> Result<Value> {
        self.context.with(|ctx| {
            CaughtError::catch(&ctx, self.apply(&ctx, arguments)).or_else(|caught| {
                self.timer.check()?;
                Err(failure::of_udf(caught))
            })
        })
    }

    fn apply(&self, ctx: &Ctx<'_>, arguments: &[Value]) -> rquickjs::Result<Value> {
        let mut list = Args::new(ctx.clone(), arguments.len());
        for argument in arguments {
            list.push_arg(to_script(ctx, argument)?)?;
        }
        from_script(ctx, self.function.clone().restore(ctx)?.call_arg(list)?)
    }
}

fn to_script<'js>(ctx: &Ctx<'js>, value: &Value) -> rquickjs::Result<rquickjs::Value<'js>> {
    match value {
        Value::Undefined => rquickjs::Undefined.into_js(ctx),
        Value::Null => rquickjs::Null.into_js(ctx),
        Value::Bool(value) => value.into_js(ctx),
        Value::Number(number) => number.as_f64().into_js(ctx),
        Value::String(text) => text.as_str().into_js(ctx),
        Value::Array(_) | Value::Object(_) => ctx.json_parse(value.to_string()),
    }
}

/// What `JSON.stringify` makes of the value, with a shorter way for the commonest scalars.
fn from_script<'js>(ctx: &Ctx<'js>, value: rquickjs::Value<'js>) -> rquickjs::Result<Value> {
    if let Some(flag) = value.as_bool() {
        return Ok(flag.into());
    }
    if let Some(number) = value.as_number().filter(|number| number.is_finite()) {
        return Ok(number.into());
    }
    let Some(text) = ctx.json_stringify(value)? else { return Ok(Value::Undefined) };
    let text = text.to_string()?;
    if text.len() > PAGE_BYTES_MAX {
        let fault = format!("the result is larger than {PAGE_BYTES_MAX} bytes");
        return Err(Exception::throw_range(ctx, &fault));
    }
    json::parse(text.as_bytes())
        .map_err(|fault| Exception::throw_type(ctx, &format!("the result is not valid: {fault}")))
}
