//! What goes with a message: the files that it mentions, and images.

use std::io::Read;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use emendo_local::Connection;
use emendo_locale::tr;
use emendo_model::{Image, Message, Prompt, ToolCall};
use emendo_protocol::Attachment;
use emendo_tools::{Context, ToolError};
use serde_json::json;

use crate::activity::Activity;
use crate::chat::{Task, is_small};
use crate::turn::Turn;
use crate::{Error, Result, refuse};

const MAX_MENTIONS: usize = 20;
const MAX_IMAGES: usize = 20;
/// Longer than any path that someone would type.
const MAX_MENTION_BYTES: usize = 400;
const IMAGE_EXTENSIONS: [&str; 5] = ["png", "jpg", "jpeg", "gif", "webp"];
const DESCRIBE: &str = "A programmer sent these images with the message below to a model that cannot see. \
    Describe each in the detail that the message calls for, and copy out all text, code and errors exactly. \
    Do not answer the message.";

#[derive(Default)]
pub(crate) struct Attached {
    pub notes: Vec<String>,
    pub images: Vec<Image>,
}

pub(crate) fn check_count(images: usize) -> Result<()> {
    if images > MAX_IMAGES {
        return refuse(tr!(
            "A message can have {MAX_IMAGES} images at most. Send fewer.",
            "一条消息最多附带 {MAX_IMAGES} 张图片。请减少数量。"
        ));
    }
    Ok(())
}

impl Turn {
    pub(crate) async fn attach(
        &self,
        task: &Task,
        model: &Connection,
        context: &Context,
        activity: &mut Activity<'_>,
    ) -> Result<Attached> {
        let workspace = &context.workspace;
        let exists = |name: &str| {
            Some(workspace.resolve(name)).is_some_and(|path| path.exists() || workspace.open_files().contains(&path))
        };
        let (mut attached, mut pictures) = (Attached::default(), task.images.clone());
        for name in mentions(&task.text, exists) {
            if is_image(name) {
                // The message may be pasted text, so what it names is judged as if the model had asked.
                match context.readable(name).await {
                    Ok(_) => pictures.push(Attachment { path: name.into(), data: None }),
                    Err(ToolError::Cancelled) => break,
                    Err(_) => self.notice(tr!("{name} was not attached.", "未附加 {name}。")),
                }
            } else if !is_small(model) {
                let (id, arguments) = (emendo_store::new_id(), json!({"path": name}).to_string());
                let read = activity.call(&ToolCall { id, name: "read".into(), arguments }, context).await;
                attached.notes.push(format!("[{name}, which the user mentions:]\n{}", read.output.text.trim_end()));
            }
        }
        check_count(pictures.len())?;
        for picture in pictures {
            let path = workspace.resolve(&picture.path);
            let prepared = tokio::task::spawn_blocking(move || prepare(&picture, path));
            attached.images.push(prepared.await.unwrap_or(Err(Error::Panicked))?);
        }
        if !attached.images.is_empty() && !model.model.sees_images {
            let seen = self.describe(std::mem::take(&mut attached.images), &task.text, model, context).await?;
            attached.notes.push(format!("[The user attached images, which another model describes:]\n{seen}"));
        }
        Ok(attached)
    }

    async fn describe(&self, images: Vec<Image>, text: &str, blind: &Connection, context: &Context) -> Result<String> {
        let blind = &blind.model.name;
        let Some(name) = &context.config.agent.vision_model else {
            return refuse(tr!(
                "{blind} cannot see images. Choose another model with /model, or set vision_model under [agent] in config.toml.",
                "{blind} 无法识别图片。请用 /model 换一个模型，或在 config.toml 的 [agent] 下设置 vision_model。"
            ));
        };
        self.notice(tr!(
            "{blind} cannot see images, so {name} describes them.",
            "{blind} 无法识别图片，改由 {name} 描述。"
        ));
        let Some(seeing) = self.connect_to(&context.config.with_model(&name.to_string())?).await? else {
            return Ok(String::new());
        };
        let messages = [Message::User { text: text.into(), images }];
        let prompt = Prompt { system: DESCRIBE, messages: &messages, ..Prompt::default() };
        Ok(self.ask(&seeing, &prompt).await?.unwrap_or_default())
    }
}

fn is_image(name: &str) -> bool {
    Path::new(name)
        .extension()
        .is_some_and(|found| IMAGE_EXTENSIONS.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

fn prepare(Attachment { path: name, data }: &Attachment, path: PathBuf) -> Result<Image> {
    let bytes = match data {
        Some(data) => BASE64_STANDARD.decode(data).map_err(|error| error.to_string()),
        // Opening a pipe would wait for ever.
        None if !path.is_file() => Err(tr!("there is no such file", "没有这个文件")),
        None => {
            let mut bytes = Vec::new();
            let read = std::fs::File::open(path)
                .and_then(|file| file.take(Image::MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
            read.map(|_| bytes).map_err(|error| error.to_string())
        }
    };
    let image = bytes.and_then(|bytes| Image::prepare(&bytes).map_err(|error| error.to_string()));
    image.or_else(|why| refuse(tr!("The image {name} cannot be sent: {why}", "无法发送图片 {name}：{why}")))
}

/// The paths that follow an `@` and exist, each once. Anything else, such as a decorator, is only text.
fn mentions(text: &str, exists: impl Fn(&str) -> bool) -> Vec<&str> {
    let starts = text.match_indices(['@', '＠']);
    let starts = starts.filter(|&(at, _)| !text[..at].ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_'));
    let mut found = Vec::new();
    // A pasted log can hold thousands, and each costs a look at the disk.
    for (at, sign) in starts.take(MAX_MENTIONS * 10) {
        let rest = emendo_tools::clip(&text[at + sign.len()..], MAX_MENTION_BYTES);
        let name = match rest.strip_prefix('"').and_then(|quoted| quoted.split_once('"')) {
            Some((name, _)) => Some(name).filter(|name| !name.is_empty() && exists(name)),
            None => {
                // Punctuation or Chinese may follow with no space, so the longest start that exists is the path.
                let word = rest.split(char::is_whitespace).next().unwrap_or_default();
                let stops = word.char_indices().rev().filter(|&(_, c)| !c.is_ascii() || ",.:;!?)]}'\"`".contains(c));
                let names = std::iter::once(word).chain(stops.map(|(end, _)| &word[..end]));
                names.filter(|name| name.contains(char::is_alphanumeric)).find(|name| exists(name))
            }
        };
        if let Some(name) = name.filter(|name| !found.contains(name) && found.len() < MAX_MENTIONS) {
            found.push(name);
        }
    }
    found
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_mentions_as_people_type_them() {
        let exists = |name: &str| ["a.py", "src", "说明.md", "my notes.txt", "/", "."].contains(&name);
        for (text, found) in [
            ("see @a.py, then @src.", &["a.py", "src"][..]),
            ("看看@a.py的问题和＠说明.md。", &["a.py", "说明.md"]),
            ("(@\"my notes.txt\") @a.py:12 @a.py", &["my notes.txt", "a.py"]),
            ("me@a.py @property @a.pyc @src/none @ @/ @.", &[]),
        ] {
            assert_eq!(super::mentions(text, exists), found, "{text}");
        }
    }
}
