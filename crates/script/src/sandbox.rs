use cosmolite_engine::{Result, ScriptTimer};
use rquickjs::context::intrinsic::{
    Date, Eval, Json, MapSet, Promise, Proxy, RegExp, RegExpCompiler, TypedArrays,
};
use rquickjs::{Context, Ctx, Function, Module, Object, Runtime};

use crate::failure;
use crate::limits::{HEAP_BYTES_MAX, STACK_BYTES_MAX};

/// The language without `performance`, which would show the real time.
type Language = (Date, Eval, Json, MapSet, Promise, Proxy, RegExp, RegExpCompiler, TypedArrays);

/// A module of the prelude: its name, and its text.
pub(crate) type Source = (&'static str, &'static str);

macro_rules! prelude {
    ($name:literal) => {
        ($name, include_str!(concat!("prelude/", $name)))
    };
}
pub(crate) use prelude;

/// A heap and a stack. `should_stop` is asked every few thousand steps, and a script cannot catch
/// its yes.
pub(crate) fn runtime(should_stop: impl FnMut() -> bool + 'static) -> Result<Runtime> {
    let runtime = Runtime::new().map_err(failure::internal)?;
    runtime.set_memory_limit(HEAP_BYTES_MAX);
    runtime.set_max_stack_size(STACK_BYTES_MAX);
    runtime.set_interrupt_handler(Some(Box::new(should_stop)));
    Ok(runtime)
}

/// A global scope that shares nothing with the runtime's others.
pub(crate) fn context(runtime: &Runtime) -> Result<Context> {
    Context::custom::<Language>(runtime).map_err(failure::internal)
}

/// Sets up what every kind of script finds in its global scope.
pub(crate) fn install_globals(ctx: &Ctx<'_>, timer: ScriptTimer) -> rquickjs::Result<()> {
    let now = Function::new(ctx.clone(), move || timer.now_millis() as f64)?;
    load(ctx, prelude!("globals.js"))?.get::<_, Function<'_>>("install")?.call::<_, ()>(())?;
    load(ctx, prelude!("date.js"))?.get::<_, Function<'_>>("install")?.call((now,))
}

/// Returns a module's exports. The modules that it imports must have been loaded.
pub(crate) fn load<'js>(ctx: &Ctx<'js>, (name, text): Source) -> rquickjs::Result<Object<'js>> {
    let (module, evaluated) = Module::declare(ctx.clone(), name, text)?.eval()?;
    evaluated.finish::<()>()?;
    module.namespace()
}
