//! The paths and symbols in a reply, as places that an editor can open.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use emendo_index::{Index, View};
use emendo_protocol::{Link, Location, Position, Range};
use emendo_syntax::Kind;
use emendo_workspace::{Workspace, byte_range, lsp_range, real_path};

use crate::code::{Code, fitting, narrow};
use crate::locate::at_definition;
use crate::mentions::{Form, Mention, is_path_character, mentions};
use crate::name::Name;
use crate::place::{Place, Spot, Tails, slug};
use crate::source::{Source, sole};

/// So many different words of one reply are looked up.
const MAX_WORDS: usize = 1000;
/// How many characters of a path can stand before its last run of ASCII.
const MAX_LEAD: usize = 60;
/// For the index to take in what the turn has just written. A user who follows a link waits for it too.
const PATIENCE: Duration = Duration::from_secs(1);

struct Linker<'a> {
    workspace: &'a Workspace,
    /// `None` while the index is cold, when only whole paths are found.
    code: Option<Code<'a>>,
    tails: OnceCell<Tails>,
}

/// The paths and symbols in some Markdown that name one place each.
pub async fn links(index: &Arc<Index>, workspace: &Workspace, markdown: &str) -> Vec<Link> {
    let (mut found, word) = (mentions(markdown, true), markdown.trim());
    if found.is_empty() && !word.is_empty() && !word.contains(char::is_whitespace) {
        found.push(Mention { text: word.into(), range: 0..0, form: Form::Code });
    }
    found.retain(|mention| mention.form != Form::Block);
    let known = index.at_hand();
    let (links, is_complete) = Linker::new(known.clone(), workspace).link(markdown, &found);
    if is_complete {
        return links;
    }
    match index.fresh_within(PATIENCE).await.filter(|fresh| !known.is_some_and(|known| known.is(fresh))) {
        Some(fresh) => Linker::new(Some(fresh), workspace).link(markdown, &found).0,
        None => links,
    }
}

/// The longest first. In Chinese prose, nothing shows where a path with Chinese in it begins.
fn spellings<'a>(markdown: &'a str, mention: &'a Mention) -> Vec<&'a str> {
    let Mention { text, range, form } = mention;
    let mut all = vec![text.as_str()];
    if *form == Form::Prose && Place::parse(&format!("_{text}")).is_some_and(|place| place.has_file_name()) {
        let lead = markdown[..range.start].char_indices().rev().take_while(|(_, c)| is_path_character(*c));
        let is_inside_a_run = |at: usize| {
            markdown[at..].starts_with(|c: char| c.is_ascii())
                && markdown[..at].ends_with(|c: char| c.is_ascii() && is_path_character(c))
        };
        let starts = lead.take(MAX_LEAD).map(|(at, _)| at).filter(|&at| !is_inside_a_run(at));
        all.extend(starts.map(|at| &markdown[at..range.end]));
    }
    all.reverse();
    all
}

impl<'a> Linker<'a> {
    fn new(view: Option<View>, workspace: &'a Workspace) -> Self {
        Self { workspace, code: view.map(|view| Code::new(view, workspace)), tails: OnceCell::new() }
    }

    /// Also returns whether each mention has its link.
    fn link(&self, markdown: &str, found: &[Mention]) -> (Vec<Link>, bool) {
        let (mut tried, mut links, mut is_complete) = (HashSet::new(), Vec::<Link>::new(), true);
        for mention in found {
            is_complete &= spellings(markdown, mention).into_iter().any(|text| {
                if links.iter().any(|link| link.text == text) {
                    return true;
                }
                let is_new = tried.len() < MAX_WORDS && tried.insert(text);
                let location = is_new.then(|| self.locate(text, &mention.form)).flatten();
                location.map(|location| links.push(Link { text: text.into(), location })).is_some()
            });
        }
        (links, is_complete)
    }

    fn locate(&self, text: &str, form: &Form) -> Option<Location> {
        if matches!(form, Form::Link { .. }) {
            return self.place(&Place::of_link(text)?);
        }
        let place = Place::parse(text);
        place.as_ref().and_then(|place| self.place(place)).or_else(|| self.symbol(text, form))
    }

    fn file(&self, place: &Place) -> Option<PathBuf> {
        let whole = self.workspace.roots().into_iter().filter_map(|root| place.from(&root, self.workspace));
        let mut found: Vec<PathBuf> = whole.filter(|path| path.is_file()).collect();
        if found.is_empty() && place.path.contains(['.', '/']) {
            let code = self.code.as_ref()?;
            let tails = self.tails.get_or_init(|| Tails::new(code.files().iter().cloned()));
            found = tails.ending_in(Path::new(&place.path)).filter(|path| code.exists(path)).take(2).cloned().collect();
        }
        (found.len() == 1).then(|| real_path(&found[0]))
    }

    fn place(&self, place: &Place) -> Option<Location> {
        let path = self.file(place)?;
        let text = || self.workspace.read(&path).ok().flatten();
        let range = match &place.spot {
            Spot::Top => None,
            &Spot::Lines { first, column, last } => text().map(|text| {
                let start = Position { line: first - 1, character: column.saturating_sub(1) };
                let end = if last > first { Position { line: last - 1, character: u32::MAX } } else { start };
                lsp_range(&text, &byte_range(&text, Range { start, end }))
            }),
            Spot::Anchor(anchor) => text().and_then(|text| anchored(&Source::parse(&path, text), anchor)),
        };
        Some(Location { uri: self.workspace.uri(&path), range: range.unwrap_or_else(|| lsp_range("", &(0..0))) })
    }

    fn symbol(&self, text: &str, form: &Form) -> Option<Location> {
        let (code, name) = (self.code.as_ref()?, Name::parse(text)?);
        (*form == Form::Code || name.looks_like_code()).then_some(())?;
        let mut found = code.named(&name);
        let definition = sole(&found)?.symbol.clone();
        // A plain word is more often a variable or a value than the one field that has its name.
        (name.looks_like_code() || definition.kind != Kind::Value || !definition.name.contains('.')).then_some(())?;
        narrow(&mut found, |found| found.symbol.last_line > found.symbol.line);
        let located = at_definition(code, &found[0])?;
        let range = lsp_range(&located.source.text, &located.range);
        Some(Location { uri: self.workspace.uri(&located.source.path), range })
    }
}

fn anchored(source: &Source, anchor: &str) -> Option<Range> {
    let symbols = source.symbols.iter().map(|symbol| source.definition(symbol));
    let named = Name::parse(anchor).map(|name| fitting(symbols.collect(), &name)).unwrap_or_default();
    let heading = || {
        let section = source.symbols.iter().find(|it| it.kind == Kind::Section && slug(&it.name) == slug(anchor))?;
        let start = source.span(section.line, section.line).start;
        Some(start..start)
    };
    let bytes = sole(&named).and_then(|found| source.name_of(&found.symbol)).or_else(heading)?;
    Some(lsp_range(&source.text, &bytes))
}
