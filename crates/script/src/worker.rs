//! The script's thread during a run of a stored procedure or a trigger.

use std::rc::Rc;
use std::sync::Weak;
use std::sync::mpsc::{Receiver, SyncSender};

use cosmolite_engine::{Invocation, Result, ScriptOperation, ScriptReply, ScriptRole, Usage};
use cosmolite_model::PropertyPath;
use cosmolite_model::limits::PAGE_BYTES_MAX;
use rquickjs::function::Rest;
use rquickjs::{CaughtError, Context, Ctx, Function, Object, Value};
use serde_json::json;

use crate::sandbox::{self, Source, prelude};
use crate::{failure, source, wire};

/// What `context.js` imports, each after its own imports.
const IMPORTS: [Source; 5] = [
    prelude!("calls.js"),
    prelude!("links.js"),
    prelude!("collection.js"),
    prelude!("chain.js"),
    prelude!("message.js"),
];

pub(crate) enum Message {
    Perform(ScriptOperation),
    Log(String),
    /// The first of these decides the run, so a script cannot catch its own abort.
    End(Result<Option<String>>),
}

/// The script's end of the line to its supervisor.
pub(crate) struct Link {
    pub(crate) messages: SyncSender<Message>,
    pub(crate) replies: Receiver<Option<Result<ScriptReply>>>,
    pub(crate) supervisor: Weak<()>,
}

impl Link {
    /// Once the supervisor has gone, nothing that the script says matters.
    fn tell(&self, message: Message) {
        self.messages.send(message).ok();
    }

    fn perform(&self, operation: ScriptOperation) -> Option<Result<ScriptReply>> {
        self.tell(Message::Perform(operation));
        self.replies.recv().ok()?
    }

    fn fail(&self, thrown: Value<'_>) {
        self.tell(Message::End(Err(failure::of_running(CaughtError::Value(thrown)))));
    }
}

pub(crate) fn run(invocation: Invocation, key_paths: &[PropertyPath], link: Link) {
    let link = Rc::new(link);
    let context = open(&link);
    let result = context.clone().and_then(|context| {
        context.with(|ctx| {
            let script = CaughtError::catch(&ctx, install(&ctx, &invocation, key_paths, &link));
            let script = script.map_err(failure::internal)?;
            let main = source::compile(&ctx, &invocation.source)?;
            let body = run_to_end(&ctx, &main, &invocation.role, &script);
            CaughtError::catch(&ctx, body).map_err(failure::of_running)
        })
    });
    // Before `context` goes, so that the reply does not wait for the heap to be freed.
    link.tell(Message::End(result));
}

fn open(link: &Rc<Link>) -> Result<Context> {
    let supervisor = link.supervisor.clone();
    let runtime = sandbox::runtime(move || supervisor.strong_count() == 0)?;
    // The service loses what an `async` function throws, but a limit must still undo the writes.
    let link = Rc::clone(link);
    runtime.set_host_promise_rejection_tracker(Some(Box::new(move |_, _, reason, _| {
        if failure::exceeded_limit(&reason).is_some() {
            link.fail(reason);
        }
    })));
    sandbox::context(&runtime)
}

/// Returns what `install` in `context.js` does.
fn install<'js>(
    ctx: &Ctx<'js>,
    invocation: &Invocation,
    key_paths: &[PropertyPath],
    link: &Rc<Link>,
) -> rquickjs::Result<Object<'js>> {
    sandbox::install_globals(ctx, invocation.timer.clone())?;
    for module in IMPORTS {
        sandbox::load(ctx, module)?;
    }
    let install: Function<'js> = sandbox::load(ctx, prelude!("context.js"))?.get("install")?;
    install.call((host(ctx, link, invocation.logs)?, setup(ctx, invocation, key_paths)?))
}

/// The `Host` of `context.js`.
fn host<'js>(ctx: &Ctx<'js>, link: &Rc<Link>, logs: bool) -> rquickjs::Result<Object<'js>> {
    let host = Object::new(ctx.clone())?;
    let [sender, aborter, logger] = [link; 3].map(Rc::clone);
    let send = move |ctx: Ctx<'js>, operation: String| {
        let reply = match wire::decode(&operation) {
            Ok(operation) => sender.perform(operation),
            Err(error) => Some(Err(error)),
        };
        reply.map(|reply| wire::encode(&ctx, reply)).transpose()
    };
    host.set("send", Function::new(ctx.clone(), send)?)?;
    host.set("abort", Function::new(ctx.clone(), move |reason: Value<'js>| aborter.fail(reason))?)?;
    if logs {
        let log = move |text: rquickjs::String<'js>| {
            text.to_string_lossy().map(|text| logger.tell(Message::Log(text)))
        };
        host.set("log", Function::new(ctx.clone(), log)?)?;
    }
    Ok(host)
}

/// The `Setup` of `context.js`.
fn setup<'js>(
    ctx: &Ctx<'js>,
    invocation: &Invocation,
    key_paths: &[PropertyPath],
) -> rquickjs::Result<Object<'js>> {
    let message = |values: serde_json::Value, body: Option<&str>| {
        let message: Object<'js> = ctx.json_parse(values.to_string())?.get()?;
        message.set("Body", body.map(|body| ctx.json_parse(body)).transpose()?)?;
        rquickjs::Result::Ok(message)
    };
    let (operation, request, response) = match &invocation.role {
        ScriptRole::Procedure { .. } => ("Execute", None, Some(Some(r#""""#))),
        ScriptRole::PreTrigger { operation, request } => (*operation, request.as_deref(), None),
        ScriptRole::PostTrigger { operation, request, response } => {
            (*operation, request.as_deref(), Some(response.as_deref()))
        }
    };
    let quotas = json!({
        "MaxResourceQuota": Usage::ITEM_QUOTAS,
        "ResourceQuotaCurrentUsage": invocation.usage.item_figures().to_string(),
    });
    let setup = Object::new(ctx.clone())?;
    setup.set("selfLink", invocation.container.rid.self_link())?;
    setup.set("altLink", invocation.container.path.as_str())?;
    let segments = Vec::from_iter(key_paths.iter().map(PropertyPath::segments));
    setup.set("keyPaths", json!(segments).to_string())?;
    setup.set("bodyLengthMax", PAGE_BYTES_MAX)?;
    setup.set("request", message(json!({ "OperationType": operation }), request)?)?;
    setup.set("response", response.map(|body| message(quotas, body)).transpose()?)?;
    Ok(setup)
}

/// Calls the function, and then every callback and promise reaction that follows from it.
fn run_to_end<'js>(
    ctx: &Ctx<'js>,
    main: &Function<'js>,
    role: &ScriptRole,
    script: &Object<'js>,
) -> rquickjs::Result<Option<String>> {
    let arguments: Vec<Value<'js>> = match role {
        ScriptRole::Procedure { arguments } => ctx.json_parse(arguments.as_str())?.get()?,
        ScriptRole::PreTrigger { .. } | ScriptRole::PostTrigger { .. } => Vec::new(),
    };
    main.call::<_, ()>((Rest(arguments),))?;
    let run_next_callback: Function<'js> = script.get("runNextCallback")?;
    loop {
        if let Err(job) = ctx.drain_jobs() {
            return Err(ctx.throw(job.into_value(ctx)?));
        }
        if !run_next_callback.call::<_, bool>(())? {
            return script.get::<_, Function<'js>>("changedBody")?.call(());
        }
    }
}
