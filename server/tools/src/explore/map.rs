//! `map`: the repository's main files and definitions.

use emendo_index::MapRequest;
use emendo_locale::Phrase;
use emendo_permissions::Access;
use serde::Deserialize;
use serde_json::Value;

use crate::{Context, Group, Info, Output, Reach, Tool, ToolError, fail, parse};

pub struct Map;

#[derive(Deserialize)]
struct Arguments {
    /// Every other tool calls it so.
    #[serde(alias = "path")]
    folder: Option<String>,
    about: Option<String>,
    tokens: Option<usize>,
}

#[async_trait::async_trait]
impl Tool for Map {
    fn info(&self) -> &'static Info {
        &Info {
            name: "map",
            description: "Repository map: an overview of the project's structure, with its folders (and their file \
                counts) and its most used files and definitions. Name a folder to open it.",
            parameters: &[
                ("folder?", "string", ""),
                ("about?", "string", "a topic to favour"),
                ("tokens?", "integer", "default 1000"),
            ],
            group: Group::Search,
            verb: Phrase("Mapping", "生成仓库地图"),
            reach: Reach::Reads,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let Arguments { folder, about, tokens } = parse(arguments)?;
        let folder = match folder.filter(|name| !name.is_empty()) {
            Some(name) => Some(context.readable(&name).await?),
            None => None,
        };
        if let Some(folder) = folder.as_ref().filter(|folder| !folder.exists()) {
            return crate::read::missing(folder, context);
        }
        let (view, own) = (context.unless_cancelled(context.shared.index.fresh()).await??, context.clone());
        let draw = move || {
            let mut focus = own.workspace.open_files();
            focus.extend(own.changed.lock().originals.keys().cloned());
            let tokens = tokens.unwrap_or(MapRequest::TOKENS).max(100).min(own.room / 3);
            let request =
                MapRequest { folder: folder.as_deref(), tokens, focus: &focus, words: &about.unwrap_or_default() };
            view.map(request, &|path| own.workspace.name(path), &|path| own.is_free(path, Access::Read))
        };
        match context.unless_cancelled(tokio::task::spawn_blocking(draw)).await?? {
            map if map.is_empty() => fail("No indexed file lies under that. Read lists any folder, and shows a file."),
            map => Ok(map.into()),
        }
    }
}
