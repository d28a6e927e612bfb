//! Slides that are designed as HTML pages.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::LazyLock;

use html5ever::tendril::TendrilSink;
use markup5ever_rcdom::{Handle, NodeData, RcDom, SerializableHandle};
use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};

use crate::browser::{self, Frame};
use crate::document::{self, Format};
use crate::{Assets, Made, Result, assets, refuse};

const SIZE: (u32, u32) = (1280, 720);
pub const MAX_SLIDES: usize = 100;
const MAX_PAGE_BYTES: usize = 2 << 20;
const MAX_DECK_BYTES: usize = 200 << 20;
/// The page's own rules win over the first line.
const BASE_STYLE: &str = ":where(html,body){margin:0;height:100%;font-family:FONTS}\
    :where(body>section){box-sizing:border-box;width:1280px;height:720px}\
    html{print-color-adjust:exact}aside.notes{display:none!important}\
    *{animation-duration:0s!important;animation-delay:0s!important}";
static CSS_ADDRESS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?i)url\(\s*(?:"([^"]*)"|'([^']*)'|([^)"']*))\s*\)"#).expect("a valid pattern"));

#[derive(Clone, Serialize, Deserialize)]
pub struct Page {
    pub folder: PathBuf,
    pub html: String,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Deck {
    /// Files that it names, and that were not among the assets. Make it again with them.
    pub wanted: BTreeSet<PathBuf>,
    frames: Vec<Frame>,
    /// Each slide's lines of text, with its speaker's notes.
    texts: Vec<Vec<String>>,
    notes: BTreeSet<String>,
    bytes: usize,
}

impl Deck {
    pub(crate) fn new(pages: &[Page], assets: &Assets) -> Result<Self> {
        let mut deck = Self::default();
        for Page { folder, html } in pages {
            if html.len() > MAX_PAGE_BYTES {
                refuse!("A page may have {} MiB. Keep its pictures in files of their own.", MAX_PAGE_BYTES >> 20);
            }
            let tree = html5ever::parse_document(RcDom::default(), Default::default()).one(html.as_str());
            let body = descendants(&tree.document).into_iter().find(|node| name(node) == "body");
            let body = body.ok_or("A page has no body.")?;
            let is_section = |node: &Handle| name(node) == "section";
            let all = body.children.borrow().clone();
            let sections: Vec<_> = all.iter().filter(|node| is_section(node)).cloned().collect();
            if deck.frames.len() + sections.len().max(1) > MAX_SLIDES {
                refuse!("There are over {MAX_SLIDES} slides. Split the deck.");
            }
            descendants(&tree.document).iter().for_each(|node| deck.take_in(node, folder, assets));
            for shown in (0..sections.len().max(1)).map(|index| sections.get(index)) {
                let is_shown = |node: &&Handle| !is_section(node) || shown.is_some_and(|shown| Rc::ptr_eq(node, shown));
                *body.children.borrow_mut() = all.iter().filter(is_shown).cloned().collect();
                let mut html = Vec::new();
                html5ever::serialize(&mut html, &SerializableHandle::from(tree.document.clone()), Default::default())?;
                let style = BASE_STYLE.replace("FONTS", crate::text::FONTS);
                let html = format!("{}<style>{style}</style>", String::from_utf8_lossy(&html));
                deck.bytes += html.len();
                if deck.bytes > MAX_DECK_BYTES {
                    refuse!("The slides with their pictures are too large. Use smaller pictures, or split the deck.");
                }
                deck.frames.push(Frame { html, width: SIZE.0, height: SIZE.1 });
                deck.texts.push(lines(&body));
            }
        }
        Ok(deck)
    }

    pub async fn render(&self, format: Format) -> Result<Made> {
        let bytes = match format {
            Format::Pdf => browser::pdf(&self.frames, self.texts.iter().flatten().next().map_or("", |it| it)).await?,
            Format::Pptx => document::of_pictures(browser::pictures(&self.frames, 1.5).await?, &self.texts).await?,
            Format::Docx => refuse!("HTML slides become .pdf or .pptx. For .docx, write Markdown."),
        };
        Ok(Made { bytes, notes: self.notes.iter().cloned().collect() })
    }

    /// Puts what a node names inside it. Whatever this misses, the browser refuses to load.
    fn take_in(&mut self, node: &Handle, folder: &Path, assets: &Assets) {
        let NodeData::Element { attrs, .. } = &node.data else { return };
        let tag = name(node);
        for attribute in attrs.borrow_mut().iter_mut() {
            attribute.value = match (tag, &*attribute.name.local) {
                (_, "style") => self.style(&attribute.value, folder, assets, true).into(),
                ("img", "src") | ("link" | "image", "href") => {
                    self.address(&attribute.value, folder, assets, true).into()
                }
                _ => continue,
            };
        }
        if tag == "script" {
            self.notes.insert("Scripts are not run. Draw charts with the chart tool, and use them as pictures.".into());
        }
        for child in node.children.borrow().iter().filter(|_| tag == "style") {
            if let NodeData::Text { contents } = &child.data {
                RefCell::replace_with(contents, |css| self.style(css, folder, assets, true).into());
            }
        }
    }

    fn style(&mut self, css: &str, folder: &Path, assets: &Assets, takes_sheets: bool) -> String {
        let inline = |found: &Captures| {
            let address = found.iter().skip(1).flatten().next().map_or("", |it| it.as_str());
            match address.starts_with("data:") || address.starts_with('#') {
                true => found[0].to_owned(),
                false => format!("url({})", self.address(address, folder, assets, takes_sheets)),
            }
        };
        CSS_ADDRESS.replace_all(css, inline).into_owned()
    }

    /// A style sheet cannot take in another, so that none can take in itself.
    fn address(&mut self, address: &str, folder: &Path, assets: &Assets, takes_sheets: bool) -> String {
        if address.starts_with("data:") {
            return address.into();
        }
        let found = assets::local(address, folder).and_then(|path| Some((assets::media_type(&path)?, path)));
        let Some((kind, path)) = found.filter(|(kind, _)| takes_sheets || *kind != "text/css") else {
            self.notes.insert(assets::left_out(address));
            return String::new();
        };
        let Some(bytes) = assets.get(&path).filter(|_| self.bytes <= MAX_DECK_BYTES) else {
            self.wanted.insert(path);
            return String::new();
        };
        self.bytes += bytes.len();
        if kind != "text/css" {
            return assets::data_address(kind, bytes);
        }
        let css = self.style(&String::from_utf8_lossy(bytes), path.parent().unwrap_or(folder), assets, false);
        assets::data_address(kind, css.as_bytes())
    }
}

fn name(node: &Handle) -> &str {
    if let NodeData::Element { name, .. } = &node.data { &name.local } else { "" }
}

/// In the order of the text, but for what scripts and styles hold.
fn descendants(root: &Handle) -> Vec<Handle> {
    let (mut found, mut waiting) = (Vec::new(), vec![root.clone()]);
    while let Some(node) = waiting.pop() {
        if !matches!(name(&node), "script" | "style") {
            waiting.extend(node.children.borrow().iter().rev().cloned());
        }
        found.push(node);
    }
    found
}

fn lines(body: &Handle) -> Vec<String> {
    let mut text = String::new();
    for node in descendants(body) {
        match &node.data {
            NodeData::Text { contents } => text += &contents.borrow().replace('\n', " "),
            _ if ["a", "b", "code", "em", "i", "mark", "span", "strong", "sub", "sup"].contains(&name(&node)) => {}
            _ => text.push('\n'),
        }
    }
    text.lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .filter(|line| !line.is_empty())
        .collect()
}
