//! Paints the Markdown that a command shows.

use std::iter::Peekable;

use anstyle::Style;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::frame::{align, columns, pad};
use crate::style::{ACCENT, BOLD, DIM, PLAIN, paint, paint_diff};

/// A longer term does not push the others' meanings to the right.
const TERM_COLUMNS: usize = 24;

type Events<'a> = Peekable<Parser<'a>>;

/// Whole lines.
pub fn paint_markdown(text: &str) -> String {
    blocks(&mut Parser::new_ext(text, Options::ENABLE_TABLES).peekable(), PLAIN).join("\n\n") + "\n"
}

/// Paints what comes before the end of the enclosing element. Each block is without its final newline.
fn blocks(events: &mut Events, style: Style) -> Vec<String> {
    let (mut painted, mut line) = (Vec::new(), String::new());
    while let Some(event) = events.next() {
        match event {
            Event::End(_) => break,
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => line += &paint(style, &text),
            Event::Code(code) => line += &paint(ACCENT, &code),
            Event::SoftBreak | Event::HardBreak => line.push('\n'),
            Event::Start(Tag::Strong) => line += &blocks(events, style.bold()).concat(),
            Event::Start(Tag::Emphasis) => line += &blocks(events, style.italic()).concat(),
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                line += &(blocks(events, style).concat() + &paint(DIM, &format!(" ({dest_url})")));
            }
            Event::Start(tag) => {
                painted.extend(Some(std::mem::take(&mut line)).filter(|line| !line.is_empty()));
                painted.push(block(tag, events, style));
            }
            _ => {}
        }
    }
    painted.extend(Some(line).filter(|line| !line.is_empty()));
    painted
}

fn block(tag: Tag, events: &mut Events, style: Style) -> String {
    match tag {
        Tag::Heading { .. } => blocks(events, BOLD).concat(),
        Tag::CodeBlock(kind) => {
            let text = |event| if let Event::Text(text) = event { Some(text.into_string()) } else { None };
            let code: String = events.map_while(text).collect();
            match kind {
                CodeBlockKind::Fenced(language) if &*language == "diff" => {
                    paint_diff(&code).trim_end_matches('\n').into()
                }
                _ => paint(PLAIN, code.trim_end_matches('\n')),
            }
        }
        Tag::List(first) => list(first, events, style),
        Tag::Table(_) => {
            let mut rows = Vec::new();
            while let Some(Event::Start(row)) = events.next() {
                let (style, mut cells) = (if row.to_end() == TagEnd::TableHead { BOLD } else { style }, Vec::new());
                while let Some(Event::Start(Tag::TableCell)) = events.next() {
                    cells.push(blocks(events, style).concat());
                }
                rows.extend(Some(cells).filter(|cells| cells.iter().any(|cell| !cell.is_empty())));
            }
            align(&rows).join("\n")
        }
        Tag::BlockQuote(_) => format!("│ {}", blocks(events, style).join("\n\n").replace('\n', "\n│ ")),
        _ => blocks(events, style).concat(),
    }
}

/// If every item starts with code, as in a list of commands, that stands in a column of its own.
fn list(first: Option<u64>, events: &mut Events, style: Style) -> String {
    let mut items = Vec::new();
    while let Some(Event::Start(Tag::Item)) = events.next() {
        let term = match events.next_if(|event| matches!(event, Event::Code(_))) {
            Some(Event::Code(code)) => paint(ACCENT, &code),
            _ => String::new(),
        };
        items.push((term, blocks(events, style).join("\n")));
    }
    let has_terms = first.is_none() && items.iter().all(|(term, _)| !term.is_empty());
    let width = items.iter().map(|(term, _)| columns(term)).filter(|&width| width <= TERM_COLUMNS).max().unwrap_or(0);
    let line = |(index, (term, rest)): (u64, (String, String))| {
        let marker = first.map_or("• ".into(), |first| format!("{}. ", first + index));
        match has_terms {
            true if columns(&term) > width => format!("{term}\n{} {rest}", pad("", width)),
            true => format!("{} {rest}", pad(&term, width)),
            false => format!("{marker}{term}{}", rest.replace('\n', &format!("\n{}", pad("", columns(&marker))))),
        }
    };
    (0..).zip(items).map(line).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_goes_and_tables_line_up() {
        let text = "# 用量\n\n| 命令 | b |\n|---|---|\n| `/a` | x\\_y |\n\n- **one**\n  1. two\n\n```diff\n+new\n```\n* `/ab` x\n* `/模型` y";
        let painted = paint_markdown(text);
        let plain = anstream::adapter::strip_str(&painted).to_string();
        assert_eq!(plain, "用量\n\n命令  b\n/a    x_y\n\n• one\n  1. two\n\n+new\n\n/ab    x\n/模型  y\n");
        assert!(painted.contains("\x1b[32m+new"));
    }
}
