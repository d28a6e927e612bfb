//! A file as the model is shown it: numbered lines, one symbol, or an outline.

use std::fmt::Write;
use std::ops::Range;
use std::path::Path;

use emendo_syntax::{Kind, Symbol, with_line_feeds};

use crate::{ToolError, clip, fail};

const MAX_LINES: usize = 2000;
const MAX_LINE_BYTES: usize = 4000;
const MAX_HEADER_BYTES: usize = 140;
/// How much of something too long follows its outline.
const OPENING_LINES: usize = 100;
/// More namesakes than this are listed, not shown.
const MAX_NAMESAKES: usize = 4;

#[derive(Default)]
pub struct Request {
    /// Counted from 1.
    pub offset: Option<usize>,
    pub limit: Option<usize>,
    pub symbol: Option<String>,
}

pub struct View {
    pub text: String,
    /// The first run of lines that it shows in full, counted from 0.
    pub lines: Range<usize>,
    is_whole: bool,
}

/// What was asked for, in about `room` bytes.
pub fn show(path: &Path, text: &str, request: Request, room: usize) -> Result<View, ToolError> {
    let (Request { offset, limit, symbol }, text) = (request, &*with_line_feeds(text));
    let (first, limit) = (offset.unwrap_or(1).saturating_sub(1), limit.filter(|&limit| limit > 0));
    if let Some(name) = symbol.filter(|name| !name.trim().is_empty()) {
        return named(path, text, &name, first, room);
    }
    let total = text.lines().count();
    if first >= total.max(1) {
        return fail(format!("The file has only {total} lines."));
    } else if total == 0 {
        return Ok(View { text: "(the file is empty)".into(), lines: 0..0, is_whole: true });
    }
    let page = numbered(text, first..total, limit.unwrap_or(MAX_LINES), room);
    if page.is_whole || offset.is_some() || limit.is_some() {
        return Ok(page);
    }
    let symbols = emendo_syntax::tags(path, text).unwrap_or_default().symbols;
    Ok(if symbols.is_empty() { page } else { abridged(text, 0..total, &symbols, room) })
}

/// A symbol from the line `first` on, or from its start if that line is not in it.
fn named(path: &Path, text: &str, name: &str, first: usize, room: usize) -> Result<View, ToolError> {
    let tags = emendo_syntax::tags(path, text).unwrap_or_default();
    let found = tags.named(name);
    let name = clip(name, MAX_HEADER_BYTES);
    match found[..] {
        [] if tags.symbols.is_empty() => fail("Emendo finds no definitions or headings here. Read without `symbol`."),
        [] => fail(format!("The file has no `{name}`. It has:\n{}", outline(text, &tags.symbols, room / 8))),
        [symbol] if lines_of(text, symbol).start < first && first < symbol.last_line as usize => {
            Ok(numbered(text, first..symbol.last_line as usize, MAX_LINES, room))
        }
        [symbol] => Ok(whole_or_abridged(text, symbol, &tags.symbols, room)),
        _ if found.len() <= MAX_NAMESAKES => {
            let mut views =
                found.iter().map(|symbol| whole_or_abridged(text, symbol, &tags.symbols, room / found.len()));
            let first = views.next().expect("there are several");
            Ok(views.fold(first, |all, next| View { text: format!("{}\n{}", all.text, next.text), ..all }))
        }
        _ => {
            let names: String = found.iter().map(|symbol| format!("{}:{}\n", symbol.name, symbol.line)).collect();
            fail(format!("`{name}` names {} things. Give one as `symbol`:\n{}", found.len(), clip(&names, room / 8)))
        }
    }
}

/// One of a text's `symbols`.
pub fn whole_or_abridged(text: &str, symbol: &Symbol, symbols: &[Symbol], room: usize) -> View {
    let text = &*with_line_feeds(text);
    let lines = lines_of(text, symbol);
    let page = numbered(text, lines.clone(), MAX_LINES, room);
    let after = symbols.iter().skip_while(|other| !std::ptr::eq(*other, symbol)).skip(1);
    let members: Vec<Symbol> = after.take_while(|other| other.depth > symbol.depth).cloned().collect();
    if page.is_whole || members.is_empty() { page } else { abridged(text, lines, &members, room) }
}

fn lines_of(text: &str, symbol: &Symbol) -> Range<usize> {
    text[..symbol.range.start].matches('\n').count()..symbol.last_line as usize
}

fn abridged(text: &str, lines: Range<usize>, symbols: &[Symbol], room: usize) -> View {
    let start = numbered(text, lines, OPENING_LINES, room / 4);
    let outline = outline(text, symbols, room / 2);
    let text =
        format!("Too long to show whole. Read a part by `symbol` or `offset`. Outline:\n{outline}\n{}", start.text);
    View { text, ..start }
}

/// The first `limit` of `lines` that fit, and how to go on.
pub fn numbered(text: &str, lines: Range<usize>, limit: usize, room: usize) -> View {
    let (mut shown, mut next, mut first_cut) = (String::new(), lines.start, None);
    for line in text.lines().take(lines.end).skip(lines.start).take(limit.min(MAX_LINES)) {
        let cut = line.len() > MAX_LINE_BYTES;
        first_cut = first_cut.or(cut.then_some(next));
        next += 1;
        let _ =
            writeln!(shown, "{next}\t{}{}", clip(line, MAX_LINE_BYTES), if cut { " (the line goes on)" } else { "" });
        if shown.len() > room {
            break;
        }
    }
    if next < lines.end {
        let extent = match text.lines().count() {
            total if total == lines.end => format!("{total} lines in all"),
            _ => format!("it ends at line {}", lines.end),
        };
        let _ = write!(shown, "({extent}; go on with offset {})", next + 1);
    }
    View { text: shown, lines: lines.start..first_cut.unwrap_or(next), is_whole: next >= lines.end }
}

/// A row for each symbol. To fit `room` it leaves out fields, then the deepest levels, then the end.
pub fn outline(text: &str, symbols: &[Symbol], room: usize) -> String {
    let text = with_line_feeds(text);
    let lines: Vec<&str> = text.trim_start_matches('\u{feff}').lines().collect();
    let top = symbols.iter().map(|symbol| symbol.depth).min().unwrap_or(0);
    let row = |symbol: &Symbol| {
        let Symbol { name, range, line, last_line, .. } = symbol;
        let header = clip(lines.get(*line as usize - 1).map_or("", |line| line.trim()), MAX_HEADER_BYTES);
        let label = match symbol.kind {
            Kind::Section => format!("{name} (bytes {}-{})", range.start, range.end),
            Kind::Key | Kind::Value => name.clone(),
            _ if header.contains(symbol.short_name()) => header.trim_end_matches([' ', '{', ':']).to_owned(),
            _ => name.clone(),
        };
        format!("{}{line}-{last_line} {label}\n", " ".repeat((symbol.depth - top).into()))
    };
    let mut rows: Vec<(&Symbol, String)> = symbols.iter().map(|symbol| (symbol, row(symbol))).collect();
    let size = |rows: &[(&Symbol, String)]| rows.iter().map(|(_, row)| row.len()).sum::<usize>();
    if size(&rows) > room {
        rows.retain(|(symbol, _)| symbol.kind != Kind::Value || symbol.depth == top);
    }
    // A lone class or title says little, so its members are cut short rather than left out.
    let floor = top + u8::from(rows.iter().filter(|(symbol, _)| symbol.depth == top).count() < 10);
    while let Some(deepest) =
        rows.iter().map(|(symbol, _)| symbol.depth).max().filter(|&depth| depth > floor && size(&rows) > room)
    {
        rows.retain(|(symbol, _)| symbol.depth < deepest);
    }
    let (mut shown, is_thinned) = (String::new(), rows.len() < symbols.len());
    for (symbol, row) in rows {
        if shown.len() > room {
            return shown + &format!("(the outline goes on from line {})\n", symbol.line);
        }
        shown += &row;
    }
    if is_thinned { shown + "(inner entries are left out)\n" } else { shown }
}
