//! `dependencies`: what a file or folder imports, and what imports it.

use emendo_analysis::{Code, Dependency};
use emendo_locale::Phrase;
use serde::Deserialize;
use serde_json::Value;

use super::{OFFSET, Row, counted, page};
use crate::{Context, Fault, Group, Info, Output, Reach, Tool, ToolError, fail, fail_as, parse};

pub struct Dependencies;

#[derive(Deserialize)]
struct Arguments {
    path: String,
    direction: Option<String>,
    offset: Option<usize>,
}

#[async_trait::async_trait]
impl Tool for Dependencies {
    fn info(&self) -> &'static Info {
        &Info {
            name: "dependencies",
            description: "The dependency graph of a file, module or folder: the files that it imports, and its \
                dependents (importers).",
            parameters: &[
                ("path", "string", ""),
                ("direction?", "string", "imports, importers or both (default)"),
                OFFSET,
            ],
            group: Group::Search,
            verb: Phrase("Finding the dependencies of", "分析依赖"),
            reach: Reach::Reads,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let Arguments { path, direction, offset } = parse(arguments)?;
        let wanted = match direction.unwrap_or_default().trim().to_lowercase().as_str() {
            "" | "both" => [true, true],
            "imports" => [true, false],
            "importers" | "dependents" => [false, true],
            _ => return fail_as(Fault::Arguments, "`direction` is imports, importers or both."),
        };
        let path = context.scope(Some(&path)).await?.unwrap_or_else(|| context.workspace.root());
        let room = context.room;
        let list = move |code: &Code| {
            let (found, name) = (emendo_analysis::dependencies(code, &path), code.workspace.name(&path));
            if found.files == 0 {
                return fail(format!(
                    "The index has no file at {name}. It leaves out ignored, secret and binary files."
                ));
            }
            let head = format!(
                "{name} imports {} of the workspace, and is imported by {}.{}",
                counted(found.used.len(), "other file"),
                found.users.len(),
                if found.files > 1 { " A number says how many of its files are tied to that one." } else { "" },
            );
            let row = |section: &str, Dependency { path, ties, is_by_name }: &Dependency| {
                let section = format!("{section}{}:", if *is_by_name { ", by name alone" } else { "" });
                let ties = if *ties > 1 { format!(" {ties}") } else { String::new() };
                Row { section, text: code.workspace.name(path) + &ties, ..Row::default() }
            };
            let sides = [("Imports", &found.used), ("Importers", &found.users)].into_iter().zip(wanted);
            let rows = sides
                .filter(|(_, is_wanted)| *is_wanted)
                .flat_map(|((section, files), _)| files.iter().map(|file| row(section, file)).collect::<Vec<_>>());
            Ok(page(&head, &rows.collect::<Vec<_>>(), offset, room).into())
        };
        context.analyse(list).await?
    }
}
