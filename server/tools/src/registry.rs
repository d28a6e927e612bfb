//! Every tool, and the one way to call one.

use std::panic::AssertUnwindSafe;

use emendo_locale::Phrase;
use emendo_protocol::{Mode, Range, ToolCall, ToolStatus};
use emendo_store::HIDDEN_KEY;
use futures::FutureExt;
use serde_json::{Map, Value, json};

use crate::addons;
use crate::{
    Company, Context, Fault, Group, Info, Output, PartialArguments, Reach, Tool, ToolError, clip, fail, fail_as,
};
use emendo_permissions::Access;

/// Sent with every request.
const OFFERED: &[&[&dyn Tool]] = &[
    &[&crate::read::Read, &crate::edit::Edit, &crate::write::Write, &crate::grep::Grep, &crate::shell::Shell],
    crate::explore::OFFERED,
    crate::delegate::OFFERED,
];
/// Reached through `find_tools` and `call_tool`, so that they cost no tokens until they are wanted.
const ON_DEMAND: &[&[&dyn Tool]] = &[
    GENERAL,
    crate::explore::TOOLS,
    crate::outline::TOOLS,
    crate::analyse::TOOLS,
    crate::publish::TOOLS,
    crate::editor::TOOLS,
    crate::delegate::TOOLS,
    crate::data::TOOLS,
];
const GENERAL: &[&dyn Tool] = &[
    &crate::append::Append,
    &crate::files::Move,
    &crate::files::Copy,
    &crate::files::Delete,
    &crate::replace::Replace,
    &crate::process::Process,
    &crate::script::Script,
    &crate::environment::Environment,
    &crate::web::Fetch,
    &crate::web::WebSearch,
    &crate::todo::Todo,
    &crate::recall::Recall,
    &crate::addons::Workshop,
];

const FIND_TOOLS: Info = Info {
    name: "find_tools",
    description: "Find more tools: append, move, copy, delete, replace across files, background process, script, environment, fetch, web_search, todo, recall, ask the user, sub-agent tasks, repository map, outline, references, callers, dependencies, unused code, rename, format, diagnostics, compare revisions, library docs, documents, charts, diagrams, SQL, statistics, calculator, skill (profile, browser).",
    parameters: &[("query", "string", "")],
    group: Group::Tools,
    verb: Phrase("Finding tools for", "查找工具"),
    reach: Reach::Varies,
};
const CALL_TOOL: Info = Info {
    name: "call_tool",
    description: "Call a tool from find_tools.",
    parameters: &[("name", "string", ""), ("arguments", "object", "")],
    group: Group::Tools,
    verb: Phrase("Calling", "调用"),
    reach: Reach::Varies,
};
const ALWAYS: [&str; 7] = [FIND_TOOLS.name, CALL_TOOL.name, "todo", "recall", "ask", "plan", "skill"];
const TARGET_BYTES: usize = 200;

pub struct Registry;

pub struct Called {
    pub status: ToolStatus,
    pub output: Output,
}

impl Called {
    pub fn failed(fault: Fault, text: String) -> Self {
        Self {
            status: ToolStatus::Failed,
            output: Output { fault: Some(fault), shown: Some(fault.for_user(&text)), ..text.into() },
        }
    }
}

impl From<Output> for Called {
    fn from(output: Output) -> Self {
        Self { status: ToolStatus::Done, output }
    }
}

impl From<ToolError> for Called {
    fn from(error: ToolError) -> Self {
        let (status, output) = match error {
            ToolError::Failed(fault, text) => return Self::failed(fault, text),
            ToolError::Declined { for_model, for_user } => {
                let (shown, remark) = (Some(for_user), Some(emendo_locale::tr!("declined", "已拒绝")));
                (ToolStatus::Failed, Output { shown, remark, fault: Some(Fault::Declined), ..for_model.into() })
            }
            ToolError::Interrupted(output) => (ToolStatus::Cancelled, *output),
            ToolError::Cancelled => (ToolStatus::Cancelled, String::from("Cancelled by the user.").into()),
        };
        Self { status, output }
    }
}

/// Where a call that is still streaming will land. It covers whole lines.
pub struct Preview {
    pub uri: String,
    pub path: String,
    pub range: Range,
    /// The parameter that holds the new text.
    pub parameter: &'static str,
    /// The unchanged text on the first and last lines.
    pub prefix: String,
    pub suffix: String,
}

impl Info {
    pub fn schema(&self) -> Value {
        let property = |&(name, kind, description): &(&str, &str, &str)| {
            let mut schema = serde_json::from_str(kind).unwrap_or_else(|_| json!({"type": kind}));
            if !description.is_empty() {
                schema["description"] = description.into();
            }
            (name.trim_end_matches('?').to_owned(), schema)
        };
        let required: Vec<&str> =
            self.parameters.iter().map(|parameter| parameter.0).filter(|name| !name.ends_with('?')).collect();
        json!({"type": "object", "properties": self.parameters.iter().map(property).collect::<Map<_, _>>(), "required": required})
    }

    /// Small models quote numbers, truth values and objects.
    fn unquote(&self, arguments: &mut Value) {
        for (name, ..) in self.parameters.iter().filter(|parameter| parameter.1 != "string") {
            if let Some(value) = arguments.get_mut(name.trim_end_matches('?'))
                && let Some(unquoted) = value.as_str().and_then(|text| serde_json::from_str(text).ok())
            {
                *value = unquoted;
            }
        }
    }
}

impl Registry {
    /// The same in every mode, so that a change of mode keeps the provider's cache.
    pub fn offered() -> impl Iterator<Item = &'static Info> {
        each(OFFERED).map(|tool| tool.info()).chain([&FIND_TOOLS, &CALL_TOOL])
    }

    pub(crate) fn on_demand() -> impl Iterator<Item = &'static Info> {
        each(ON_DEMAND).map(|tool| tool.info())
    }

    /// Emendo's own tools, which the user can switch off.
    pub fn built_in() -> impl Iterator<Item = &'static Info> {
        each(OFFERED).map(|tool| tool.info()).chain(Self::on_demand())
    }

    pub fn schema(name: &str) -> Option<Value> {
        info(name).map(Info::schema)
    }

    /// How to show a call, given a way to look up its arguments.
    pub fn describe<'a>(id: &str, name: &str, argument: impl Fn(&str) -> Option<&'a str>) -> ToolCall {
        let (verb, group, target) = match info(name) {
            // Its list is shown whole, by an event of its own.
            Some(info) if name == "todo" => (info.verb, info.group, ""),
            Some(info) => (
                info.verb,
                info.group,
                info.parameters.first().and_then(|first| argument(first.0.trim_end_matches('?'))).unwrap_or_default(),
            ),
            None => (CALL_TOOL.verb, CALL_TOOL.group, name),
        };
        let target = clip(target.trim().lines().next().unwrap_or_default(), TARGET_BYTES).to_owned();
        let label = format!("{verb} {target}").trim_end().to_owned();
        ToolCall { id: id.into(), name: name.into(), label, target, group: group.name().to_string() }
    }

    /// As [`Self::describe`], for a whole call. One made through `call_tool` is shown as the tool that it calls.
    pub fn describe_whole(id: &str, name: &str, arguments: &Value) -> ToolCall {
        let (shown, arguments) = Self::unwrap(name, arguments);
        ToolCall { name: name.into(), ..Self::describe(id, shown, |key| arguments[key].as_str()) }
    }

    /// The tool that a call reaches, through `call_tool` or not, and its arguments.
    pub fn unwrap<'a>(name: &'a str, arguments: &'a Value) -> (&'a str, &'a Value) {
        match arguments["name"].as_str().filter(|_| name == CALL_TOOL.name) {
            Some(inner) => (inner, &arguments["arguments"]),
            None => (name, arguments),
        }
    }

    pub fn company(name: &str, arguments: &Value, context: &Context) -> Company {
        let (name, arguments) = Self::unwrap(name, arguments);
        match find(name).filter(|_| arguments.is_object()) {
            Some(tool) => tool.company(arguments, context),
            None if name == FIND_TOOLS.name => Company::Readers,
            None => Company::Alone,
        }
    }

    /// Whether an agent that names its tools has this one. Those that touch only the conversation need no naming.
    pub fn is_among(name: &str, tools: Option<&[String]>) -> bool {
        ALWAYS.contains(&name)
            || tools.is_none_or(|tools| tools.iter().any(|tool| tool == name || addons::covers(tool, name)))
    }

    pub fn preview(name: &str, arguments: &PartialArguments, context: &Context) -> Option<Preview> {
        let tool = find(name).filter(|_| context.permissions.mode == Mode::Agent && context.has_tool(name))?;
        let (parameter, workspace) = (tool.previewed()?, &context.workspace);
        let path = workspace.resolve(arguments.complete("path")?);
        context.is_free(&path, Access::Write).then_some(())?;
        let seen_by_model = workspace.read_for(&path, context.session()).ok()?;
        seen_by_model.inspect(|text| context.seen.lock().glimpse(&path, text));
        arguments.so_far(parameter)?;
        let text = workspace.read(&path).ok()?.unwrap_or_default();
        let range = tool.preview_range(arguments, &path, &text)?;
        let lines = emendo_workspace::whole_lines(&text, range.clone());
        Some(Preview {
            uri: workspace.uri(&path),
            path: workspace.name(&path),
            range: emendo_workspace::lsp_range(&text, &lines),
            parameter,
            prefix: text[lines.start..range.start].to_owned(),
            suffix: text[range.end..lines.end].to_owned(),
        })
    }

    /// Always gives a result. A tool that panics costs one call.
    pub async fn call(id: &str, name: &str, arguments: Value, context: &Context) -> Called {
        let context = &Context { call: id.into(), ..context.clone() };
        let ran = AssertUnwindSafe(run(name, arguments, context)).catch_unwind().await;
        ran.unwrap_or_else(|_| fail("Emendo failed inside this tool. Try another way.")).unwrap_or_else(Called::from)
    }
}

impl Context {
    pub(crate) fn has_tool(&self, name: &str) -> bool {
        Registry::is_among(name, self.tools.as_deref()) && !self.addons.is_off(name)
    }
}

fn each(groups: &'static [&'static [&'static dyn Tool]]) -> impl Iterator<Item = &'static dyn Tool> {
    groups.iter().copied().flatten().copied()
}

fn info(name: &str) -> Option<&'static Info> {
    Registry::offered().chain(Registry::on_demand()).find(|info| info.name == name)
}

fn find(name: &str) -> Option<&'static dyn Tool> {
    each(OFFERED).chain(each(ON_DEMAND)).find(|tool| tool.info().name == name)
}

async fn run(name: &str, mut arguments: Value, context: &Context) -> Result<Called, ToolError> {
    if context.author.cancel.is_cancelled() {
        return Err(ToolError::Cancelled);
    }
    let mut name = name.to_owned();
    if name == CALL_TOOL.name {
        CALL_TOOL.unquote(&mut arguments);
        name = arguments["name"].as_str().unwrap_or_default().to_owned();
        arguments = arguments["arguments"].take();
    }
    if name == FIND_TOOLS.name {
        let found = crate::find::matching_tools(arguments["query"].as_str().unwrap_or_default(), context).await?;
        return Ok(Output::from(found).into());
    }
    let tool = find(&name);
    if tool.is_none() && !context.addons.knows(&name) {
        let names: Vec<&str> = Registry::offered().map(|info| info.name).collect();
        return fail_as(Fault::Arguments, format!("There is no tool {name:?}. The tools are {}.", names.join(", ")));
    }
    if context.addons.is_off(&name) {
        return fail_as(Fault::Forbidden, format!("The user has switched {name} off. Go on without it."));
    }
    if !context.has_tool(&name) {
        let names = context.tools.as_deref().unwrap_or_default().join(", ");
        return fail_as(Fault::Forbidden, format!("This agent does not have {name}. Its tools are: {names}."));
    }
    if tool.is_some_and(|tool| tool.info().reach == Reach::Writes) && context.permissions.mode != Mode::Agent {
        return fail_as(
            Fault::Forbidden,
            format!("{name} is not allowed in this mode, which only reads. The user can switch to agent mode."),
        );
    }
    if tool.is_none_or(|tool| tool.info().reach == Reach::Writes) && arguments.to_string().contains(HIDDEN_KEY) {
        return fail(format!(
            "Not run: {HIDDEN_KEY} stands for a key, and writing it would destroy that. Edit around the line."
        ));
    }
    tool.inspect(|tool| tool.info().unquote(&mut arguments));
    let work = |arguments| match tool {
        Some(tool) => tool.run(arguments, context),
        None => context.call_addon(&name, arguments).boxed(),
    };
    context.between_hooks(&name, arguments, work).await
}
