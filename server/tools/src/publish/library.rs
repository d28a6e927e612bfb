//! The document library: `deliverables/`, where each revision is kept as a version. `save_version` adds any file.

use std::path::{Path, PathBuf};

use emendo_edit::Splice;
use emendo_locale::{Phrase, tr};
use emendo_publish::library::{self, FOLDER, INDEX, VERSIONS, Version};
use emendo_workspace::{Change, Whole};
use serde_json::{Value, json};

use super::deliver::{File, Order};
use crate::{Context, Fault, Group, Info, Output, Reach, Tool, ToolError, fail, fail_as};

pub struct SaveVersion;

#[async_trait::async_trait]
impl Tool for SaveVersion {
    fn info(&self) -> &'static Info {
        &Info {
            name: "save_version",
            description: "Save any file as the next version of a deliverable in the document library, deliverables/. \
                Its INDEX.md names the latest revisions and lists their changes.",
            parameters: &[("path", "string", ""), ("change", "string", "what is new in this version")],
            group: Group::Write,
            verb: Phrase("Saving a version of", "保存版本"),
            reach: Reach::Writes,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let path = context.readable(arguments["path"].as_str().unwrap_or_default()).await?;
        let bytes = context.input_bytes(&path)?;
        let Some((name, extension)) = path.file_name().zip(path.extension()) else {
            return fail_as(Fault::Arguments, "A deliverable's name needs an extension.");
        };
        let target = if Shelf::name_of(&path, context).is_some() { path.clone() } else { folder(context).join(name) };
        let mut order = Order::take(&mut json!({"path": target.to_string_lossy(), "change": arguments["change"]}))?;
        order.admit(&[&extension.to_string_lossy().to_lowercase()], None, context).await?;
        order.files[0].new = bytes;
        order.deliver(context).await
    }
}

/// One deliverable's place in the library.
pub(super) struct Shelf {
    name: String,
    index: PathBuf,
}

fn folder(context: &Context) -> PathBuf {
    context.workspace.resolve(FOLDER)
}

impl Shelf {
    /// `None` outside the library.
    pub fn name_of(path: &Path, context: &Context) -> Option<String> {
        let inside = path.strip_prefix(folder(context)).ok()?.with_extension("");
        Some(inside.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"))
    }

    pub async fn of(path: &Path, context: &Context) -> Result<Option<Self>, ToolError> {
        let Some(name) = Self::name_of(path, context) else { return Ok(None) };
        let index = context.writable(&format!("{FOLDER}/{INDEX}"), String::new).await?;
        if name.to_lowercase().starts_with(&format!("{VERSIONS}/")) || path == index {
            return fail(format!("Saved versions and their index are the library's own. Write to {FOLDER}/ itself."));
        }
        Ok(Some(Self { name, index }))
    }

    /// Keeps what is about to be replaced, if no version has it: someone has edited it, or put it there.
    pub async fn rescue(&self, files: &[File], context: &Context, output: &mut Output) -> Result<(), ToolError> {
        let mut unsaved = Vec::new();
        for File { extension, old, new, .. } in files {
            if let Some(old) = old.as_ref().filter(|old| *old != new)
                && !self.has(extension, old, context)?
            {
                unsaved.push((extension.as_str(), old.as_slice()));
            }
        }
        if !unsaved.is_empty() {
            let number =
                self.add(&unsaved, &tr!("Changed outside the library", "在文档库之外修改"), None, context).await?;
            output.text +=
                &format!("What was there had changes that no version held. It is kept as v{number}: tell the user.\n");
        }
        Ok(())
    }

    pub async fn record(
        &self,
        files: &[File],
        change: Option<&str>,
        lines: Option<(usize, usize)>,
        context: &Context,
        output: &mut Output,
    ) -> Result<(), ToolError> {
        let files: Vec<_> = files.iter().map(|file| (file.extension.as_str(), file.new.as_slice())).collect();
        let known = files.iter().map(|(extension, bytes)| self.has(extension, bytes, context));
        if known.collect::<Result<Vec<_>, _>>()?.contains(&false) {
            let usual = if self.latest(context)? == 0 {
                Phrase("First version", "初版")
            } else {
                Phrase("Revised", "修订")
            };
            let number = self.add(&files, change.unwrap_or(usual.get()), lines, context).await?;
            output.text += &format!("Saved as v{number}, and listed in {FOLDER}/{INDEX}.\n");
        }
        Ok(())
    }

    fn latest(&self, context: &Context) -> Result<u32, ToolError> {
        let index = context.workspace.read_for(&self.index, context.session())?;
        Ok(library::latest(&index.unwrap_or_default(), &self.name))
    }

    fn copy_name(&self, number: u32, extension: &str) -> String {
        format!("{FOLDER}/{}", library::copy_name(&self.name, number, extension))
    }

    fn copy(&self, number: u32, extension: &str, context: &Context) -> Result<Option<Vec<u8>>, ToolError> {
        Ok(context
            .workspace
            .bytes_for(&context.workspace.resolve(self.copy_name(number, extension)), context.session())?)
    }

    /// Whether the newest version with such a file has these bytes.
    fn has(&self, extension: &str, bytes: &[u8], context: &Context) -> Result<bool, ToolError> {
        let mut copies =
            (1..=self.latest(context)?).rev().filter_map(|number| self.copy(number, extension, context).transpose());
        Ok(copies.next().transpose()?.is_some_and(|copy| copy == bytes))
    }

    async fn add(
        &self,
        files: &[(&str, &[u8])],
        change: &str,
        lines: Option<(usize, usize)>,
        context: &Context,
    ) -> Result<u32, ToolError> {
        let (workspace, mut number) = (&context.workspace, self.latest(context)? + 1);
        // The index may have lost rows. A saved version is never replaced.
        while files.iter().any(|(extension, _)| matches!(self.copy(number, extension, context), Ok(Some(_)))) {
            number += 1;
        }
        for (extension, bytes) in files {
            let path = context.writable(&self.copy_name(number, extension), String::new).await?;
            workspace.put(&path, &context.author, None, Whole { bytes, text: None }).await?;
        }
        let version =
            Version { name: &self.name, number, extensions: files.iter().map(|file| file.0).collect(), change, lines };
        let plan = |index: Option<&str>| {
            let text = library::with_version(index, &version);
            Ok::<_, ToolError>(match index {
                None => Change::Create(text),
                Some(old) => Change::Splices(vec![Splice { range: 0..old.len(), text }]),
            })
        };
        context.note_change(&self.index, &workspace.edit(&self.index, &context.author, plan).await?);
        Ok(number)
    }
}
