//! The `plugin` tool, with which the model tests and installs a plugin that it has written.

use emendo_locale::{Phrase, tr};
use emendo_plugins::{Event, Hooks, MANIFEST, Plugin, Shelf};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::call::printed;
use crate::{Context, Fault, Group, Info, Output, Reach, Tool, ToolError, clip, fail, fail_as, parse};

const GUIDE: &str = include_str!("guide.md");
const SHOWN_BYTES: usize = 20_000;

pub struct Workshop;

#[derive(Deserialize)]
struct Arguments {
    action: String,
    #[serde(default)]
    path: String,
    #[serde(default)]
    name: String,
    #[serde(default)]
    input: Map<String, Value>,
}

#[async_trait::async_trait]
impl Tool for Workshop {
    fn info(&self) -> &'static Info {
        &Info {
            name: "plugin",
            description: "Make an Emendo plugin or hook. Begin with the action guide.",
            parameters: &[
                ("action", r#"{"type": "string", "enum": ["guide", "test", "install"]}"#, ""),
                ("path?", "string", "The plugin's folder"),
                ("name?", "string", "The tool, or the hook's event, to test"),
                ("input?", "object", ""),
            ],
            group: Group::Tools,
            verb: Phrase("Plugin:", "插件："),
            reach: Reach::Writes,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let Arguments { action, path, name, input } = parse(arguments)?;
        if !["test", "install"].contains(&&*action) {
            return Ok(String::from(GUIDE).into());
        }
        let folder = context.readable(&path).await?;
        context.wait_for_review().await?;
        let shelf = Shelf::of(&context.config.paths);
        let source = shelf.copy_of(&context.config, &folder).or_else(fail)?;
        let (plugin, input) = (source.plugin.name.clone(), Value::Object(input));
        let mut files = source.files.clone();
        files.sort_by_key(|file| file.as_os_str() != MANIFEST);
        let show = |file: &std::path::PathBuf| {
            let is_secret = context.permissions.files().is_secret(&folder.join(file));
            let text = std::fs::read_to_string(source.plugin.folder.join(file)).ok().filter(|_| !is_secret);
            let shown = match text {
                Some(text) if text.len() <= SHOWN_BYTES => text,
                Some(text) => format!("{}\n{}", clip(&text, SHOWN_BYTES), tr!("(and more)", "（后略）")),
                None => tr!("(not shown)", "（未显示）"),
            };
            format!("--- {}\n{shown}\n", file.display())
        };
        let detail: String = files.iter().map(show).collect();
        if action == "test" {
            let title =
                tr!("Run {name} of the plugin {plugin}, with your rights?", "以你的权限运行插件 {plugin} 的 {name}？");
            context.permissions.confirm(title, format!("{input}\n\n{detail}")).await?;
            let draft = Plugin::draft(&context.config, source.plugin.folder.clone()).or_else(fail)?;
            return test(draft, &name, input, context).await;
        }
        let title = tr!(
            "Install the plugin {plugin} for all your projects? Its hooks will run unasked, with your rights.",
            "为你的所有项目安装插件 {plugin}？它的钩子将以你的权限运行，不再询问。"
        );
        context.permissions.confirm(title, detail).await?;
        let backup = if shelf.install(source).or_else(fail)? { " The one before is kept as a backup." } else { "" };
        Ok(format!("Installed {plugin}. It works from the user's next message.{backup}").into())
    }
}

async fn test(plugin: Plugin, name: &str, input: Value, context: &Context) -> Result<Output, ToolError> {
    let (config, root) = (&context.config, context.workspace.root());
    if let Some(tool) = plugin.manifest.tools.get(name) {
        return context
            .outside(name, true, async { plugin.call(tool, &input, config, &root).await.map(printed) })
            .await;
    }
    let hooks = Hooks::of(&[plugin.into()]);
    let Some(event) = serde_json::from_value::<Event>(name.into()).ok().filter(|event| hooks.has(*event)) else {
        return fail_as(Fault::Arguments, format!("The plugin has no tool {name:?}, and no hook on that event."));
    };
    let run = async {
        let verdict = hooks.run(event, input, config, &root).await;
        let lines = [verdict.event.to_string()]
            .into_iter()
            .chain(verdict.blocked)
            .chain(verdict.context)
            .chain(verdict.notices);
        Ok(lines.collect::<Vec<_>>().join("\n").into())
    };
    context.outside(name, true, run).await
}
