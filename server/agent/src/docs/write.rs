//! `/document`: a turn that outlines a folder, and then writes the sections that are new or stale.
//!
//! The document is the only record of the work, so a run that is stopped is taken up by the next.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use emendo_analysis::{Cited, Code, cite, is_foreign, is_source, is_test, link};
use emendo_edit::Splice;
use emendo_index::View;
use emendo_local::Connection;
use emendo_locale::{Phrase, count, tr};
use emendo_model::{Effort, ErrorKind, Finish, Message, Prompt};
use emendo_permissions::{Access, Denied};
use emendo_protocol::{EventBody, Mode, Review, StopReason, Todo, TodoStatus, TurnKind, TurnStarted};
use emendo_tools::{Context, ToolError};
use emendo_workspace::{Change, line_edits};

use super::brief::{self, File};
use super::outline::{self, Group};
use super::page::{Page, Section, hash, hash_of_code, paragraphs};
use crate::chat::Task;
use crate::compact::size;
use crate::request::gather;
use crate::session::text::{closed, code, escaped};
use crate::turn::{NewTurn, Turn};
use crate::{Agent, Approvals, Error, Result, refuse};

pub(super) const SOURCES: Phrase = Phrase("Sources: ", "源文件：");
const SECTION: Phrase = Phrase("section", "个小节");
const MAX_FILES: usize = 400;
/// More code in one request makes a vaguer section.
const MAX_CODE_BYTES: usize = 60_000;
const MIN_CODE_BYTES: usize = 1000;

/// What the user asks for.
pub(crate) struct Order {
    pub folder: PathBuf,
    /// As the user named it, which may be a symlink.
    pub document: Option<PathBuf>,
    pub session: Option<String>,
    pub approvals: Approvals,
}

struct Writer<'a> {
    turn: &'a Turn,
    model: &'a Connection,
    context: &'a Context,
    folder: String,
    document: PathBuf,
    files: &'a [File],
    /// The index as it was when those were read.
    view: View,
    /// How much may go in one request.
    bytes: usize,
}

impl Agent {
    pub(crate) fn start_document(self: &Arc<Self>, order: Order) -> Result<TurnStarted> {
        let (name, workspace) = (self.workspace.name(&order.folder), &self.workspace);
        let Some(inside) = workspace.inside(&order.folder).filter(|_| order.folder.is_dir()) else {
            return refuse(tr!("{name} is not a folder of this workspace.", "{name} 不是此工作区中的文件夹。"));
        };
        let root = order.folder.ancestors().nth(inside.iter().count()).unwrap_or(&order.folder);
        let page = if inside.as_os_str().is_empty() { Path::new("README") } else { inside };
        let document = order
            .document
            .clone()
            .unwrap_or_else(|| root.join("docs").join("code").join(page).with_added_extension("md"));
        let text = format!("/document {name}");
        let new = NewTurn { session: order.session.clone(), kind: TurnKind::Edit, mode: Mode::Agent, text };
        self.start_turn(new, |turn| async move {
            let stopped = turn.document(order, document).await;
            if turn.cancel.is_cancelled() { Ok(StopReason::Cancelled) } else { stopped }
        })
    }
}

impl Turn {
    async fn document(&self, order: Order, named: PathBuf) -> Result<StopReason> {
        let Some(model) = self.connect().await? else { return Ok(StopReason::Cancelled) };
        let context =
            self.context(&Task::new(String::new(), Mode::Agent, Review::After, order.approvals), &model).await?;
        let workspace = &context.workspace;
        let (folder, document) = (workspace.name(&order.folder), workspace.resolve(&named));
        let change = || tr!("It gets a description of {folder}.", "将在其中写入 {folder} 的说明。");
        let entry = workspace.resolve_entry(&named);
        context.permissions.file(&document, &entry, Access::Write, change).await.map_err(|denied| match denied {
            Denied::Refused(_) | Denied::Store(_) => Error::Refused(denied.to_string()),
            _ => Error::Refused(tr!("Writing to {} was not approved.", "未批准写入 {}。", workspace.name(&document))),
        })?;
        let view = context.fresh_view().await.map_err(failed)?;
        let files = context.analyse_in(view.clone(), None, move |code| sources(code, &order.folder));
        let files = files.await.map_err(failed)??;
        // The rest of the window is for the instructions, the reply and a correction of it.
        let bytes = (size::bytes(model.model.context_window as usize) * 2 / 5).clamp(MIN_CODE_BYTES, MAX_CODE_BYTES);
        Writer { turn: self, model: &model, context: &context, folder, document, files: &files, view, bytes }
            .run()
            .await
    }
}

fn failed(error: ToolError) -> Error {
    if let ToolError::Failed(_, why) = error { Error::Refused(why) } else { Error::Panicked }
}

/// Tests, and vendored or generated code, count only in a folder that has nothing else.
fn sources(code: &Code, folder: &Path) -> Result<Vec<File>> {
    let mut paths: Vec<&PathBuf> =
        code.files().iter().filter(|path| path.starts_with(folder) && is_source(path)).collect();
    let is_own = |path: &&PathBuf| {
        !code.is_generated(path) && path.strip_prefix(folder).is_ok_and(|short| !is_test(short) && !is_foreign(short))
    };
    if paths.iter().any(is_own) {
        paths.retain(is_own);
    }
    let (name, number) = (code.workspace.name(folder), paths.len());
    if number > MAX_FILES {
        return refuse(tr!(
            "{name} has {number} source files, and one document covers {MAX_FILES} at most. Document its subfolders one by one.",
            "{name} 有 {number} 个源文件，而一篇文档最多涵盖 {MAX_FILES} 个。请逐个为其子文件夹写文档。"
        ));
    }
    let spelt = |path: &Path| path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let file = |path: &PathBuf| {
        let source = code.source(path).filter(|source| !source.text.trim().is_empty())?;
        Some(File { name: spelt(code.inside(path)), short: spelt(path.strip_prefix(folder).ok()?), source })
    };
    Ok(paths.into_iter().filter_map(file).collect())
}

impl Writer<'_> {
    async fn run(&mut self) -> Result<StopReason> {
        let (name, folder) = (self.context.workspace.name(&self.document), self.folder.clone());
        if self.files.is_empty() {
            return refuse(tr!(
                "{folder} has no source files to document. Ignored and secret files are left out.",
                "{folder} 中没有可写文档的源文件。已忽略的文件和机密文件不计在内。"
            ));
        }
        let removed = self.outline().await?;
        let page = self.page()?;
        let mut stale: Vec<&Section> =
            page.sections().filter(|it| !it.is_overview() && self.is_stale(it, &page)).collect();
        let has_changes = !stale.is_empty();
        stale.extend(
            page.sections()
                .find(|it| it.is_overview() && !it.is_emptied() && (has_changes || self.is_stale(it, &page))),
        );
        let mut written = 0;
        for (index, section) in stale.iter().enumerate() {
            if let Some(why) = self.turn.limit_reached(&self.context.config.agent).filter(|_| index > 0) {
                self.turn.notice(tr!("{why} Run /document again to go on.", "{why}再次运行 /document 即可继续。"));
                return Ok(StopReason::Limit);
            }
            self.show_progress(&stale, index);
            written += usize::from(self.write(section.mark.id).await?);
        }
        self.show_progress(&stale, stale.len());
        let (kept, name) = (page.sections().count() - written, code(&name));
        let text = match (count(written, SECTION), written + removed) {
            (_, 0) => tr!("{name} is up to date.", "{name} 已是最新。"),
            (written, _) => tr!(
                "Wrote {written} of {name}. Left as they were: {kept}. Removed: {removed}.",
                "已在 {name} 中写好 {written}，{kept} 个保持不变，删除了 {removed} 个。"
            ),
        };
        self.turn.emit(EventBody::AssistantTextDelta { text });
        Ok(StopReason::End)
    }

    fn show_progress(&self, sections: &[&Section], doing: usize) {
        let status = |index: usize| {
            [TodoStatus::Done, TodoStatus::Doing, TodoStatus::Open][(index.cmp(&doing) as i8 + 1) as usize]
        };
        let item = |(index, section): (usize, &&Section)| Todo {
            text: section.title().replace('\\', ""),
            status: status(index),
        };
        if !sections.is_empty() {
            self.turn.emit(EventBody::TodoUpdated { items: sections.iter().enumerate().map(item).collect() });
        }
    }

    fn files_of(&self, section: &Section) -> Vec<&File> {
        self.files.iter().filter(|file| section.mark.files.contains(&file.name)).collect()
    }

    /// A hash of what the section is written from. For the overview, that is how the others begin.
    fn basis(&self, section: &Section, page: &Page) -> String {
        if section.is_overview() {
            let others = page.sections().filter(|other| !other.is_overview());
            let starts: Vec<String> =
                others.map(|other| brief::unlinked(other.earlier_text().first().unwrap_or(&""))).collect();
            return hash(starts.iter().map(String::as_str));
        }
        hash_of_code(self.files_of(section).into_iter().map(|file| (file.name.as_str(), file.source.text.as_str())))
    }

    /// A section about another folder is left to a run for that one.
    fn is_stale(&self, section: &Section, page: &Page) -> bool {
        let is_ours = section.is_overview() || section.mark.files.iter().all(|name| self.has(name));
        is_ours && !section.is_emptied() && section.mark.code != self.basis(section, page)
    }

    fn has(&self, name: &str) -> bool {
        self.files.iter().any(|file| file.name == name)
    }

    /// Gives each new file a section, and takes away those that are gone. Returns how many sections went with them.
    async fn outline(&mut self) -> Result<usize> {
        let page = self.page()?;
        let is_new = |file: &&File| !page.sections().any(|section| section.mark.files.contains(&file.name));
        let new: Vec<&File> = self.files.iter().filter(is_new).collect();
        let is_open = |section: &&Section| !section.is_overview() && !section.is_emptied();
        let titles: Vec<&str> = page.sections().filter(is_open).map(Section::title).collect();
        let mut reply = String::new();
        // A small model loses track of a list of files, and one file needs no sorting.
        if !self.model.model.is_small && !new.is_empty() && new.len() + titles.len() > 1 {
            let items = vec![Todo { text: tr!("Outline", "拟定大纲"), status: TodoStatus::Doing }];
            self.turn.emit(EventBody::TodoUpdated { items });
            let folder = self.folder.clone();
            reply = self
                .ask(|bytes| brief::outline(&folder, &new, &titles, bytes).map(|text| vec![Message::user(text)]))
                .await?;
        }
        let groups = outline::groups(&reply, &new).into_iter();
        let groups: Vec<Group> = groups.flat_map(|group| outline::split(group, &new, 2 * self.bytes)).collect();
        let (mut removed, mut orphans) = (0, Vec::new());
        self.change(|page| (removed, orphans) = self.arrange(page, &groups)).await?;
        for title in orphans {
            self.turn.notice(tr!(
                "The code of \"{title}\" is gone. What you wrote in that section stays.",
                "“{title}”对应的代码已不存在。你在该小节中写的内容保留未动。"
            ));
        }
        Ok(removed)
    }

    /// Returns how many sections it removed, and the titles of those in which the user had written.
    fn arrange(&self, page: &mut Page, groups: &[Group]) -> (usize, Vec<String>) {
        for Group { title, files } in groups {
            let title = escaped(title);
            let same = page.sections().find(|it| !it.is_overview() && it.title() == title).map(|it| it.mark.id);
            match same.and_then(|id| page.section(id)) {
                Some(section) => section.mark.files.extend(files.iter().cloned()),
                None => page.add(&title, files.clone()),
            }
        }
        let (mut removed, mut orphans) = (0, Vec::new());
        let prefix = self.context.workspace.resolve(&self.folder);
        let prefix = self.context.workspace.inside(&prefix).unwrap_or(&prefix);
        for section in page.sections().filter(|it| !it.is_overview()).cloned().collect::<Vec<_>>() {
            let mut files = section.mark.files.clone();
            files.retain(|name| self.has(name) || !Path::new(name).starts_with(prefix));
            if files.is_empty() {
                removed += 1;
                orphans.extend(page.remove(section.mark.id).then(|| section.title().to_owned()));
            } else if let Some(section) = page.section(section.mark.id) {
                section.mark.files = files;
            }
        }
        let overview = page.sections().find(|it| it.is_overview()).map(|it| it.mark.id);
        match (overview, page.sections().count()) {
            (None, 2..) => page.add(&tr!("Overview", "概述"), Vec::new()),
            (Some(id), 1) => _ = page.remove(id),
            _ => {}
        }
        (removed, orphans)
    }

    /// Returns whether the section still needed it.
    async fn write(&mut self, id: usize) -> Result<bool> {
        let page = self.page()?;
        let Some(section) = page.sections().find(|it| it.mark.id == id && self.is_stale(it, &page)) else {
            return Ok(false);
        };
        let others: Vec<&Section> =
            page.sections().filter(|other| !other.is_overview() && !other.is_emptied()).collect();
        let (all, folder) = (self.files, self.folder.clone());
        let files: Vec<&File> = all.iter().filter(|file| section.mark.files.contains(&file.name)).collect();
        let request = |bytes| match section.is_overview() {
            true => Message::user(brief::overview(&folder, section, &others, bytes)),
            false => Message::user(brief::section(section, &files, bytes)),
        };
        let reply = self.ask(|bytes| Some(vec![request(bytes)])).await?;
        let mut cited = self.cited(&reply, &files).await?;
        if !cited.unknown.is_empty() {
            let objection = format!("The code has no {}. Write it again without them.", cited.unknown.join(", "));
            let draft = Message::Assistant { text: reply, reasoning: String::new(), calls: Vec::new(), seal: None };
            let reply = self.ask(|bytes| Some(vec![request(bytes), draft.clone(), Message::user(&objection)])).await?;
            cited = Some(self.cited(&reply, &files).await?).filter(|again| !again.markdown.is_empty()).unwrap_or(cited);
        }
        let (Cited { mut markdown, unknown }, title) = (cited, section.title());
        if markdown.is_empty() {
            return refuse(tr!(
                "The model wrote nothing for \"{title}\". Run /document again to go on, or try another model.",
                "模型没有为“{title}”写出内容。请再次运行 /document 继续，或换一个模型。"
            ));
        } else if !unknown.is_empty() {
            let names = unknown.join(Phrase(", ", "、").get());
            self.turn
                .notice(tr!("Check \"{title}\": the code has no {names}.", "请检查“{title}”：代码中没有 {names}。"));
        }
        let links: Vec<String> =
            files.iter().map(|it| link(&escaped(&it.short), &self.document, &it.source.path, None)).collect();
        if !links.is_empty() {
            markdown += &format!("\n\n{SOURCES}{}", links.join(Phrase(", ", "、").get()));
        }
        let basis = self.basis(section, &page);
        self.change(|page| {
            page.section(id).filter(|it| !it.is_emptied()).into_iter().for_each(|it| it.fill(&markdown, basis.clone()))
        })
        .await?;
        Ok(true)
    }

    async fn cited(&self, reply: &str, files: &[&File]) -> Result<Cited> {
        let sources: Vec<_> = files.iter().map(|file| file.source.clone()).collect();
        let (markdown, document) = (tidied(reply), self.document.clone());
        let cite = move |code: &Code| cite(code, &markdown, &document, &sources);
        self.context.analyse_in(self.view.clone(), None, cite).await.map_err(failed)
    }

    /// `messages` fits a request to a size, which shrinks if the server refuses it. With none, the reply is empty.
    async fn ask(&mut self, messages: impl Fn(usize) -> Option<Vec<Message>>) -> Result<String> {
        while let Some(mut messages) = messages(self.bytes) {
            for message in &mut messages {
                if let Message::User { text, .. } = message {
                    self.turn.agent.store.hide_keys(text);
                }
            }
            let model = &self.model.model;
            let (effort, most) =
                (model.is_small.then_some(Effort::Off), model.is_small.then_some(model.context_window / 5));
            let prompt = Prompt {
                system: brief::SYSTEM,
                messages: &messages,
                effort,
                max_output_tokens: most,
                ..Prompt::default()
            };
            let mut reply = String::new();
            match self.turn.request(self.model, &prompt, |delta| gather(&mut reply, delta)).await {
                Ok(Some(Finish::Stop)) => return Ok(reply),
                // Its last paragraph breaks off.
                Ok(Some(Finish::Length)) => {
                    return Ok(paragraphs(&reply).split_last().unwrap_or((&"", &[])).1.join("\n\n"));
                }
                Ok(Some(_)) => break,
                Ok(None) => return refuse(tr!("Cancelled.", "已取消。")),
                Err(Error::Model(error)) if error.kind == ErrorKind::Overflow && self.bytes > MIN_CODE_BYTES => {
                    self.bytes /= 2
                }
                Err(error) => return Err(error),
            }
        }
        Ok(String::new())
    }

    fn parsed(&self, text: Option<&str>) -> Result<Page> {
        let workspace = &self.context.workspace;
        let root = workspace.root();
        let title = if self.folder == "." {
            root.file_name().unwrap_or_default().to_string_lossy()
        } else {
            self.folder.as_str().into()
        };
        let text = text
            .filter(|text| !text.trim().is_empty())
            .map_or_else(|| format!("# {}\n", escaped(&title)), |text| text.replace("\r\n", "\n"));
        Page::parse(&text).or_else(|line| {
            let name = workspace.name(&self.document);
            refuse(tr!(
                "{name}:{line}: this emendo comment is damaged, doubled or lacks its partner. Mend it, or remove the section.",
                "{name}:{line}：这条 emendo 注释已损坏、重复或缺少配对。请修复它，或删除该小节。"
            ))
        })
    }

    fn page(&self) -> Result<Page> {
        self.parsed(self.context.workspace.read_for(&self.document, &self.turn.origin.session)?.as_deref())
    }

    /// Works on the live text, so what the user typed while the model wrote is kept.
    async fn change(&self, mut change: impl FnMut(&mut Page)) -> Result<()> {
        let plan = |text: Option<&str>| {
            let mut page = self.parsed(text)?;
            change(&mut page);
            let Some(text) = text else { return Ok(Change::Create(page.text())) };
            // Compared without their endings, so that a line that stays keeps its own.
            let (old, ending) = (text.replace("\r\n", "\n"), if text.contains("\r\n") { "\r\n" } else { "\n" });
            let starts: Vec<usize> = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
            let offset = |at: usize| if at == old.len() { text.len() } else { starts[old[..at].matches('\n').count()] };
            let edits = line_edits(&old, &[Splice { range: 0..old.len(), text: page.text() }]).into_iter();
            let moved = |edit: Splice| Splice {
                range: offset(edit.range.start)..offset(edit.range.end),
                text: edit.text.replace('\n', ending),
            };
            Ok::<_, Error>(Change::Splices(edits.map(moved).collect()))
        };
        self.context.workspace.edit(&self.document, &self.context.author, plan).await.map(drop)
    }
}

/// A reply as the body of a section: with no fence around it, no title, and no heading as high as the section's.
fn tidied(reply: &str) -> String {
    let reply = reply.trim().replace("\r\n", "\n");
    let unwrapped =
        ["```markdown\n", "```md\n"].iter().find_map(|fence| reply.strip_prefix(fence)?.strip_suffix("```"));
    let mut body = unwrapped.unwrap_or(&reply);
    if body.starts_with('#') {
        body = body.split_once('\n').map_or("", |(_, rest)| rest);
    }
    let lowered = |paragraph: &str| match paragraph.strip_prefix("# ").or_else(|| paragraph.strip_prefix("## ")) {
        Some(rest) => format!("### {rest}"),
        None => paragraph.to_owned(),
    };
    closed(&paragraphs(body).into_iter().map(lowered).collect::<Vec<_>>().join("\n\n"))
}
