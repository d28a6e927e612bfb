//! Outside documentation: the folders and zip archives that are named under `[docs]` in the settings.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use emendo_config::Config;
use emendo_locale::tr;
use emendo_workspace::real_path;

use crate::archive::Archive;
use crate::names::{is_among, split_extension};
use crate::refresh::in_thread;
use crate::search::Leaning;
use crate::shelf::Shelf;
use crate::source::{Listed, Source, Text};
use crate::{Error, Hit, Index, Query, Result, Role, View, excerpt};

const PASSAGE_BYTES: usize = 2000;

/// A passage of outside documentation.
#[derive(Debug, Clone)]
pub struct Passage {
    /// Its source and its path there.
    pub name: String,
    /// In a web page, counted in its text.
    pub line: u32,
    pub text: String,
}

/// Reads web pages as Markdown.
struct Pages(Box<dyn Source>);

impl Pages {
    fn open(index: &Index, path: &Path) -> Result<Pages> {
        Ok(Pages(if path.is_dir() { Box::new(index.folder(path, false)) } else { Box::new(Archive::open(path)?) }))
    }
}

impl Source for Pages {
    fn list(&self) -> Result<Vec<Listed>> {
        self.0.list()
    }

    fn text(&self, name: &str) -> Option<Text> {
        let page = self.0.text(name)?;
        let markdown =
            is_among("html htm xhtml", split_extension(name).1).then(|| emendo_web::html_as_markdown(&page.text));
        Some(markdown.flatten().map_or(page, |text| Text { read_as: Some("page.md"), ..Text::new(text) }))
    }

    fn is_secret(&self, name: &str) -> bool {
        self.0.is_secret(name)
    }
}

impl Index {
    /// Searches the folders and archives named under `[docs]` in the settings, or only the one called `source`.
    pub async fn search_docs(
        self: &Arc<Self>,
        source: Option<&str>,
        query: &str,
        limit: usize,
    ) -> Result<Vec<Passage>> {
        let (index, source, query) = (self.clone(), source.map(str::to_owned), query.to_owned());
        in_thread(move || {
            let config = Config::load().map_err(|error| Error(error.to_string()))?;
            index.passages(chosen(config.docs, source.as_deref())?, &query, limit)
        })
        .await
    }

    /// One source that cannot be read does not keep the others from being searched.
    fn passages(&self, sources: BTreeMap<String, PathBuf>, query: &str, limit: usize) -> Result<Vec<Passage>> {
        let (mut opened, mut shelves, mut faults) = (Vec::new(), Vec::<Shelf>::new(), Vec::new());
        for (name, path) in sources {
            let mut shelf = Shelf::new(&self.cache_folder, "docs", &real_path(&path));
            match Pages::open(self, &shelf.origin).and_then(|pages| self.update(&mut shelf, &pages).map(|()| pages)) {
                Ok(_) if shelves.iter().any(|known| known.origin == shelf.origin) => {}
                Ok(pages) => {
                    opened.push((name, pages));
                    shelves.push(shelf);
                }
                Err(Error(fault)) => faults.push(fault),
            }
        }
        if let Some(unread) = self.unread_documents() {
            faults.push(tr!("{unread} Try again once they are read.", "{unread}请在读完后重试。"));
        }
        let view = View::new(shelves, Vec::new(), Vec::new());
        let leaning = Leaning { roles: &[Role::Document, Role::Example], ..Leaning::default() };
        let passage = |hit: Hit| {
            let file = view.file(&hit.path)?;
            let (source, pages) = &opened[view.shelf(file)];
            let (line, text) = around_best_line(&pages.text(view.name(file))?.text, &hit, query);
            Some(Passage { name: format!("{source}/{}", view.name(file)), line, text })
        };
        let hits = view.search_leaning(Query { text: query, limit, focus: &[] }, &leaning);
        let passages: Vec<Passage> = hits.into_iter().filter_map(passage).collect();
        if passages.is_empty() && !faults.is_empty() {
            return Err(Error(faults.join("\n")));
        }
        faults.into_iter().for_each(|fault| (self.listener)(fault, Some(100)));
        Ok(passages)
    }
}

fn chosen(mut sources: BTreeMap<String, PathBuf>, wanted: Option<&str>) -> Result<BTreeMap<String, PathBuf>> {
    let known = sources.keys().cloned().collect::<Vec<_>>().join(", ");
    sources.retain(|name, _| wanted.is_none_or(|wanted| name.eq_ignore_ascii_case(wanted)));
    match wanted {
        _ if !sources.is_empty() => Ok(sources),
        Some(wanted) if !known.is_empty() => Err(Error(tr!(
            "No documentation is called {wanted}. The settings name: {known}.",
            "没有名为 {wanted} 的文档。设置中的文档有：{known}。"
        ))),
        _ => Err(Error(tr!(
            "No outside documentation is set. Name a folder or a zip archive under [docs] in the settings.",
            "尚未设置外部文档。请在设置的 [docs] 下指定文件夹或 zip 压缩包。"
        ))),
    }
}

/// The hit's text and its first line. Of a long one, the part that matches best.
fn around_best_line(text: &str, hit: &Hit, query: &str) -> (u32, String) {
    let from = |line: u32| {
        let lines = text.lines().take(hit.last_line as usize).skip(line.saturating_sub(1) as usize);
        (line, lines.collect::<Vec<_>>().join("\n").trim_end().to_owned())
    };
    let (mut line, mut passage) = from(hit.line);
    if passage.len() > PASSAGE_BYTES {
        let best = excerpt(text, &Hit { name: String::new(), ..hit.clone() }, query, 1);
        (line, passage) = from(best.first().map_or(line, |(best, _)| best.saturating_sub(1).max(line)));
        passage.truncate(passage.floor_char_boundary(PASSAGE_BYTES));
    }
    (line, passage)
}
