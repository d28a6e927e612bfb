//! Paints Markdown: a reply, or what a command shows.

mod emphasis;
mod stream;
mod table;

use std::iter::Peekable;

use anstyle::Style;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

pub use self::stream::Streamed;
use crate::flow;
use crate::frame::{self, columns, pad};
use crate::screen;
use crate::style::{ACCENT, BOLD, DIM, PLAIN, paint, paint_diff};

/// A longer term does not push the others' meanings to the right.
const TERM_COLUMNS: usize = 24;
/// Longer lines of prose are hard to read.
const PROSE_COLUMNS: usize = 110;
const RULE_COLUMNS: usize = 40;
/// What lies deeper is shown as bare text, so that no reply can use up the stack.
const DEEPEST: usize = 32;
const OPTIONS: Options = Options::ENABLE_TABLES.union(Options::ENABLE_TASKLISTS).union(Options::ENABLE_STRIKETHROUGH);

type Events<'a> = Peekable<Parser<'a>>;

#[derive(Clone, Copy)]
struct Pen {
    style: Style,
    /// `None` where lines are not to be broken.
    width: Option<usize>,
    depth: usize,
    is_reply: bool,
    /// With no colours, the marks of a heading and of code are all that shows them.
    keeps_marks: bool,
    /// Of the first item, in a numbered list that goes on.
    number: Option<u64>,
}

/// Whole lines, of what a command shows.
pub fn paint_markdown(text: &str) -> String {
    paint_within(text, 0)
}

/// As [`paint_markdown`], leaving so many columns free.
pub fn paint_within(text: &str, margin: usize) -> String {
    let width = screen::is_full().then(|| frame::size().0.saturating_sub(margin));
    Pen { is_reply: false, ..Pen::for_reply(width, false) }.paint(text) + "\n"
}

impl Pen {
    fn for_reply(width: Option<usize>, keeps_marks: bool) -> Self {
        Self { style: PLAIN, width, depth: 0, is_reply: true, keeps_marks, number: None }
    }

    /// Without a final newline.
    fn paint(self, text: &str) -> String {
        let text = &emphasis::for_chinese(&emendo_documents::with_paths_escaped(text));
        let parser = Parser::new_ext(text, OPTIONS);
        // They would vanish, though the links that use them may have been shown before they came.
        let mut addresses: Vec<_> = parser.reference_definitions().iter().map(|(_, link)| link.span.clone()).collect();
        addresses.sort_by_key(|span| span.start);
        let mut painted = self.blocks(&mut parser.peekable());
        painted.extend(addresses.into_iter().map(|span| paint(DIM, text[span].trim_end())));
        painted.join("\n\n").replace(emphasis::FILLER, "")
    }

    fn styled(self, style: Style) -> Self {
        Self { style, ..self }
    }

    fn indented(self, indent: usize) -> Self {
        Self { width: self.width.map(|width| width.saturating_sub(indent).max(2)), ..self }
    }

    fn flow(self, line: &str) -> String {
        self.width.map_or(line.into(), |width| flow::by_words(line, width.min(PROSE_COLUMNS)).join("\n"))
    }

    fn inline(self, events: &mut Events) -> String {
        Self { width: None, ..self }.blocks(events).concat()
    }

    /// Paints what comes before the end of the enclosing element. Each block is without its final newline.
    fn blocks(mut self, events: &mut Events) -> Vec<String> {
        self.depth += 1;
        let (style, mut painted, mut line, mut too_deep) = (self.style, Vec::new(), String::new(), 0);
        while let Some(event) = events.next() {
            match event {
                Event::Start(_) if self.depth > DEEPEST => too_deep += 1,
                Event::End(_) if too_deep > 0 => too_deep -= 1,
                Event::End(_) => break,
                Event::InlineHtml(tag) if matches!(&*tag, "<br>" | "<br/>" | "<br />") => line.push('\n'),
                Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => line += &paint(style, &text),
                Event::Code(code) if self.keeps_marks => line += &paint(style, &format!("`{code}`")),
                Event::Code(code) => line += &paint(ACCENT, &code),
                Event::SoftBreak | Event::HardBreak => line.push('\n'),
                Event::TaskListMarker(is_done) => line += if is_done { "[x] " } else { "[ ] " },
                Event::Start(Tag::Strong) => line += &self.styled(style.bold()).inline(events),
                Event::Start(Tag::Emphasis) => line += &self.styled(style.italic()).inline(events),
                // Not every terminal strikes text through, and without that it would say the opposite.
                Event::Start(Tag::Strikethrough) => {
                    line += &format!("~~{}~~", self.styled(style.strikethrough()).inline(events))
                }
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    let is_bare = matches!(events.peek(), Some(Event::Text(text)) if *text == dest_url);
                    line += &self.styled(style.underline()).inline(events);
                    line.extend((!is_bare).then(|| paint(DIM, &format!(" ({dest_url})"))));
                }
                Event::Start(_) | Event::Rule => {
                    painted.extend(
                        Some(std::mem::take(&mut line)).filter(|line| !line.is_empty()).map(|line| self.flow(&line)),
                    );
                    painted.push(if let Event::Start(tag) = event { self.block(tag, events) } else { self.rule("") });
                }
                _ => {}
            }
        }
        painted.extend(Some(line).filter(|line| !line.is_empty()).map(|line| self.flow(&line)));
        painted
    }

    fn block(self, tag: Tag, events: &mut Events) -> String {
        match tag {
            Tag::Heading { level, .. } => {
                let marks = if self.keeps_marks { "#".repeat(level as usize) + " " } else { String::new() };
                let style = if self.is_reply && level as usize <= 2 { BOLD.underline() } else { BOLD };
                self.flow(&(marks + &self.styled(style).inline(events)))
            }
            Tag::CodeBlock(kind) => self.code(kind, events),
            Tag::HtmlBlock => paint(self.style, verbatim(events).trim_end()),
            Tag::List(first) => self.list(first, events),
            Tag::Table(alignments) => {
                let mut rows = Vec::new();
                while let Some(Event::Start(row)) = events.next() {
                    let (pen, mut cells) =
                        (if row.to_end() == TagEnd::TableHead { self.styled(BOLD) } else { self }, Vec::new());
                    while let Some(Event::Start(Tag::TableCell)) = events.next() {
                        cells.push(pen.inline(events));
                    }
                    rows.push(cells);
                }
                table::paint_table(&rows, &alignments, self.width)
            }
            Tag::BlockQuote(_) => {
                let (bar, quoted) = (paint(DIM, "│ "), self.indented(2).blocks(events).join("\n\n"));
                format!("{bar}{}", quoted.replace('\n', &format!("\n{bar}")))
            }
            _ => self.blocks(events).concat(),
        }
    }

    /// Nothing stands beside its lines and none is broken, so that it can be copied.
    fn code(self, kind: CodeBlockKind, events: &mut Events) -> String {
        let language = if let CodeBlockKind::Fenced(language) = &kind { &**language } else { "" };
        let code = verbatim(events);
        let lines = if language == "diff" { paint_diff(&code) } else { paint(PLAIN, &code) };
        match self.is_reply {
            true if lines.is_empty() || lines.ends_with('\n') => {
                format!("{}\n{lines}{}", self.rule(language), self.rule(""))
            }
            true => format!("{}\n{lines}\n{}", self.rule(language), self.rule("")),
            false => lines.trim_end_matches('\n').into(),
        }
    }

    fn rule(self, label: &str) -> String {
        let width = self.width.unwrap_or(RULE_COLUMNS).min(RULE_COLUMNS);
        let start = if label.is_empty() { String::new() } else { frame::fit(&format!("── {label} "), width) };
        paint(DIM, &format!("{start}{}", "─".repeat(width.saturating_sub(columns(&start)))))
    }

    fn list(mut self, first: Option<u64>, events: &mut Events) -> String {
        if !self.is_reply && first.is_none() {
            return self.terms(events);
        }
        let (mut number, mut items) = (first.map(|first| self.number.take().unwrap_or(first)), Vec::new());
        while let Some(Event::Start(Tag::Item)) = events.next() {
            let marker = number.map_or("• ".into(), |number| format!("{number}. "));
            let item = Self { number: None, ..self }.indented(columns(&marker)).blocks(events).join("\n");
            items.push(hang(&paint(DIM, &marker), &item));
            number = number.map(|number| number + 1);
        }
        items.join("\n")
    }

    /// If every item starts with code, as in a list of commands, that stands in a column of its own.
    fn terms(self, events: &mut Events) -> String {
        let mut items = Vec::new();
        while let Some(Event::Start(Tag::Item)) = events.next() {
            let term = match events.next_if(|event| matches!(event, Event::Code(_))) {
                Some(Event::Code(code)) => paint(ACCENT, &code),
                _ => String::new(),
            };
            items.push((term, Self { width: None, ..self }.blocks(events).join("\n")));
        }
        let has_terms = items.iter().all(|(term, _)| !term.is_empty());
        let width =
            items.iter().map(|(term, _)| columns(term)).filter(|&width| width <= TERM_COLUMNS).max().unwrap_or(0);
        let line = |(term, rest): (String, String)| {
            let meaning = || self.indented(width + 2).flow(rest.trim_start());
            match has_terms {
                true if columns(&term) > width => format!("{term}\n{}", hang(&pad("", width + 2), &meaning())),
                true => hang(&pad(&term, width + 2), &meaning()),
                false => hang("• ", &self.indented(2).flow(&(term + &rest))),
            }
        };
        items.into_iter().map(line).collect::<Vec<_>>().join("\n")
    }
}

/// The text of a block that has no markup in it.
fn verbatim(events: &mut Events) -> String {
    events
        .map_while(
            |event| if let Event::Text(text) | Event::Html(text) = event { Some(text.into_string()) } else { None },
        )
        .collect()
}

/// The marker, with all the lines to its right.
fn hang(marker: &str, lines: &str) -> String {
    format!("{marker}{}", lines.replace('\n', &format!("\n{}", pad("", columns(marker)))))
}

#[cfg(test)]
mod tests {
    use anstream::adapter::strip_str;

    use super::*;

    fn shown(text: &str, width: usize) -> String {
        strip_str(&Pen::for_reply(Some(width), false).paint(text)).to_string()
    }

    #[test]
    fn markup_goes_and_tables_line_up() {
        let text = "# 用量\n\n| 命令 | b |\n|---|---|\n| `/a` | x\\_y |\n\n- **one**\n  1. two\n\n```diff\n+new\n```\n* `/ab` x\n* `/模型` y";
        let painted = Pen { is_reply: false, ..Pen::for_reply(None, false) }.paint(text);
        assert_eq!(
            strip_str(&painted).to_string(),
            "用量\n\n命令  b\n/a    x_y\n\n• one\n  1. two\n\n+new\n\n/ab    x\n/模型  y"
        );
        assert!(painted.contains("\x1b[32m+new"));
    }

    #[test]
    fn a_table_is_fitted_to_the_screen_or_else_becomes_records() {
        let text = "| 名称 | 说明 | n |\n|---|---|--:|\n| a | 这是一段很长的说明 | 10 |\n| b | 短 | 2 |";
        let rule = "────  ──────────  ──";
        assert_eq!(
            shown(text, 20),
            format!("名称  说明         n\n{rule}\na     这是一段很  10\n      长的说明\n{rule}\nb     短           2")
        );
        assert_eq!(shown(text, 14), "名称: a\n说明: 这是一\n  段很长的说明\nn: 10\n\n名称: b\n说明: 短\nn: 2");
    }

    #[test]
    fn bold_holds_beside_chinese_punctuation() {
        assert_eq!(
            shown("**注意：**这是**“好”**的，**`a`**和，**`b`**。`：**x`", 80),
            "注意：这是“好”的，a和，b。：**x"
        );
    }

    #[test]
    fn nothing_is_lost_to_markup() {
        assert_eq!(shown("Vec<T> ~~no~~ [a][1]\n\n[1]: http://x", 80), "Vec<T> ~~no~~ a (http://x)\n\n[1]: http://x");
        assert_eq!(shown(r"C:\proj\.env **__init__.py**", 80), r"C:\proj\.env __init__.py");
        assert_eq!(Pen::for_reply(None, true).paint("`a`"), "`a`");
        assert!(shown(&(">".repeat(20_000) + "ab"), 80).ends_with("ab"));
    }
}
