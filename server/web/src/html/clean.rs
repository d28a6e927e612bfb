//! Copies what is worth reading into a tree that is shallow enough for htmd, which recurses.

use emendo_locale::one_line;
use markup5ever_rcdom::{Handle, Node, NodeData};
use url::{Position, Url};

use super::parse::MAX_ATTRIBUTE_BYTES;
use super::tree::{add_element, add_text, attribute, descendants, holds_no_prose, tag, text};

const MAX_DEPTH: usize = 96;
/// Each level of list or quotation lengthens every line within it.
const MAX_INDENT: usize = 8;
/// A short relative link can make a long absolute one.
const MAX_LINK_BYTES: usize = 8 << 20;
const MAX_REPEATED_BYTES: usize = 1 << 20;
const MAX_COLUMN_SPAN: usize = 16;

pub fn content(document: &Handle, url: &Url) -> Handle {
    let first = |name| descendants(document).find(|node| tag(node) == name);
    let base = first("base").and_then(|base| url.join(&attribute(&base, "href")?).ok()).unwrap_or_else(|| url.clone());
    let copy = |keeps_navigation| {
        let root = Node::new(NodeData::Document);
        let mut cleaner = Cleaner { url, base: &base, link_bytes: 0, spans: Vec::new(), repeated_bytes: 0 };
        cleaner.children(document, &root, Place { depth: 0, indent: 0, keeps_navigation, in_grid: false });
        root
    };
    // On an index page, the navigation is the content.
    let content = Some(copy(false)).filter(|root| !text(root).trim().is_empty()).unwrap_or_else(|| copy(true));
    if let Some(title) = first("title").map(|title| one_line(&text(&title))).filter(|title| !title.is_empty())
        && !descendants(&content).any(|node| tag(&node) == "h1")
    {
        add_text(&add_element(&content, "h1", &[]), &title);
        content.children.borrow_mut().rotate_right(1);
    }
    content
}

struct Cleaner<'a> {
    url: &'a Url,
    base: &'a Url,
    link_bytes: usize,
    /// By column of the table in hand: a cell's text, and how many more rows it spans.
    spans: Vec<(String, usize)>,
    repeated_bytes: usize,
}

#[derive(Clone, Copy)]
struct Place {
    depth: usize,
    indent: usize,
    keeps_navigation: bool,
    /// In a table of data, as opposed to one that lays out the page.
    in_grid: bool,
}

impl Cleaner<'_> {
    fn children(&mut self, from: &Handle, to: &Handle, place: Place) {
        for child in from.children.borrow().iter() {
            match &child.data {
                NodeData::Text { contents } => add_text(to, &contents.borrow()),
                NodeData::Element { .. } if holds_no_prose(child) => {}
                NodeData::Element { .. } if place.depth >= MAX_DEPTH => add_text(to, &format!(" {} ", text(child))),
                NodeData::Element { .. } => self.element(child, to, Place { depth: place.depth + 1, ..place }),
                _ => {}
            }
        }
    }

    fn element(&mut self, node: &Handle, to: &Handle, mut place: Place) {
        if !place.keeps_navigation && is_navigation(node) && !descendants(node).any(|inner| is_content(&inner)) {
            return;
        }
        place.keeps_navigation |= is_content(node);
        match tag(node) {
            "table" => (place.in_grid, self.spans) = (!descendants(node).any(|inner| needs_lines(&inner)), Vec::new()),
            "th" | "td" if place.in_grid => self.repeat_spanning_cells(to),
            "li" | "blockquote" => place.indent += 1,
            _ => {}
        }
        let copy = match tag(node) {
            "sup" => return self.between("^", node, to, place),
            "sub" => return self.between("~", node, to, place),
            "s" | "del" | "strike" => return self.between("~~", node, to, place),
            "pre" => return code_block(node, to),
            "img" => return self.image(node, to),
            "a" => return self.link(node, to, place),
            "span" | "thead" | "tbody" | "tfoot" | "colgroup" | "col" => to.clone(),
            "table" | "caption" | "tr" | "th" | "td" if !place.in_grid => add_element(to, "div", &[]),
            "li" | "blockquote" if place.indent > MAX_INDENT => add_element(to, "div", &[]),
            "ol" => {
                let start = attribute(node, "start").and_then(|start| start.parse::<u16>().ok()).unwrap_or(1);
                add_element(to, "ol", &[("start", &start.to_string())])
            }
            "kbd" | "samp" | "tt" => add_element(to, "code", &[]),
            other => add_element(to, other, &[]),
        };
        self.children(node, &copy, place);
        if matches!(tag(&copy), "th" | "td") {
            let span = |name| attribute(node, name).and_then(|span| span.parse::<usize>().ok()).unwrap_or(1).max(1);
            let first = (span("rowspan") > 1).then(|| cells_in(to) - 1);
            // Empty cells keep the later ones under their headings.
            for _ in 1..MAX_COLUMN_SPAN.min(span("colspan")) {
                add_element(to, "td", &[]);
            }
            if let Some(first) = first {
                self.spans.resize(self.spans.len().max(cells_in(to)), Default::default());
                self.spans[first..cells_in(to)].fill((String::new(), span("rowspan") - 1));
                self.spans[first].0 = text(&copy);
            }
        } else if tag(&copy) == "tr" {
            self.repeat_spanning_cells(&copy);
        }
    }

    /// Those from rows above that come next in this one.
    fn repeat_spanning_cells(&mut self, row: &Handle) {
        let next = if self.spans.is_empty() { 0 } else { cells_in(row) };
        for (text, left) in self.spans.iter_mut().skip(next).take_while(|(_, left)| *left > 0) {
            (*left, self.repeated_bytes) = (*left - 1, self.repeated_bytes + text.len() + 16);
            if self.repeated_bytes > MAX_REPEATED_BYTES {
                return;
            }
            add_text(&add_element(row, "td", &[]), text);
        }
    }

    /// For formatting that changes the meaning, as in 10⁶ or a price that is struck out.
    fn between(&mut self, mark: &str, node: &Handle, to: &Handle, place: Place) {
        add_text(to, mark);
        self.children(node, to, place);
        add_text(to, mark);
    }

    fn link(&mut self, node: &Handle, to: &Handle, place: Place) {
        let target = self.absolute(node, "href");
        let elsewhere = |target: &&Url| target[..Position::AfterQuery] != self.url[..Position::AfterQuery];
        let label = text(node);
        let is_empty = label.trim().is_empty() && !descendants(node).any(|inner| description(&inner).is_some());
        match target.as_ref().filter(elsewhere) {
            Some(target) if !is_empty => {
                self.children(node, &add_element(to, "a", &[("href", target.as_str())]), place)
            }
            // The mark beside a heading that links to it.
            None if matches!(label.trim(), "#" | "¶" | "§" | "🔗" | "\u{200b}") => {}
            _ => self.children(node, to, place),
        }
    }

    fn image(&mut self, node: &Handle, to: &Handle) {
        let Some(description) = description(node) else { return };
        match self.absolute(node, "src") {
            Some(source) => drop(add_element(to, "img", &[("src", source.as_str()), ("alt", &description)])),
            None => add_text(to, &description),
        }
    }

    fn absolute(&mut self, node: &Node, name: &str) -> Option<Url> {
        if self.link_bytes > MAX_LINK_BYTES {
            return None;
        }
        let url = self.base.join(&attribute(node, name)?).ok()?;
        self.link_bytes += url.as_str().len();
        (matches!(url.scheme(), "http" | "https" | "mailto") && url.as_str().len() <= MAX_ATTRIBUTE_BYTES)
            .then_some(url)
    }
}

fn cells_in(row: &Handle) -> usize {
    row.children.borrow().iter().filter(|child| matches!(tag(child), "th" | "td")).count()
}

fn code_block(node: &Handle, to: &Handle) {
    let classes = descendants(node).find(|inner| tag(inner) == "code").and_then(|code| attribute(&code, "class"));
    let classes = [classes, attribute(node, "class")].map(Option::unwrap_or_default).join(" ");
    add_text(&add_element(&add_element(to, "pre", &[]), "code", &[("class", &classes)]), &text(node));
}

fn description(image: &Node) -> Option<String> {
    attribute(image, "alt").filter(|alt| !alt.trim().is_empty())
}

fn is_content(node: &Node) -> bool {
    matches!(tag(node), "main" | "article") || attribute(node, "role").is_some_and(|role| role == "main")
}

fn is_navigation(node: &Node) -> bool {
    matches!(tag(node), "nav" | "footer")
        || matches!(attribute(node, "role").as_deref(), Some("navigation" | "search" | "contentinfo"))
}

fn needs_lines(node: &Node) -> bool {
    matches!(tag(node), "table" | "pre" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6")
}
