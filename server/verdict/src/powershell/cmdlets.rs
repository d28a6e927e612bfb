//! The cmdlets that are known to be read-only, and with which parameters.

use std::path::{Path, PathBuf};

use emendo_locale::tr;

use super::lex::Word;
use crate::among;
use crate::files::{Place, everything_under, exposes};
use crate::inquiry::{Check, Doubt, quoted};
use crate::wildcard::{self, Wildcard, letters};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Shows the names in folders.
    Children,
    /// Shows the names that it is given.
    Item,
    Read,
    Search,
    /// Passes on some of its input.
    Filter,
    /// Touches no file.
    Text,
}

/// Names, kind, the parameters that take the arguments without a name, and all parameters. `=` marks a value.
const CMDLETS: &[(&str, Kind, &str, &str)] = &[
    (
        "get-childitem gci ls dir",
        Kind::Children,
        "path filter",
        "path= literalpath= filter= include= exclude= depth= recurse r force name file directory hidden",
    ),
    ("get-item gi resolve-path rvpa", Kind::Item, "path", "path= literalpath= force relative"),
    ("test-path", Kind::Item, "path", "path= literalpath= pathtype="),
    (
        "get-content gc cat type",
        Kind::Read,
        "path",
        "path= literalpath= totalcount= head= first= tail= last= encoding= raw",
    ),
    ("get-filehash", Kind::Read, "path algorithm", "path= literalpath= algorithm="),
    (
        "select-string sls",
        Kind::Search,
        "pattern path",
        "pattern= path= literalpath= context= encoding= include= exclude= allmatches casesensitive list notmatch quiet raw simplematch",
    ),
    ("select-object select", Kind::Filter, "property", "property= expandproperty= first= last= skip= index= unique"),
    ("sort-object sort", Kind::Filter, "property", "property= descending unique"),
    (
        "where-object where",
        Kind::Filter,
        "property value",
        "property= value= eq ne gt ge lt le like notlike match notmatch in notin",
    ),
    ("group-object group", Kind::Filter, "property", "property= noelement"),
    ("get-unique gu", Kind::Filter, "", ""),
    ("measure-object measure", Kind::Text, "property", "property= line word character sum average minimum maximum"),
    ("format-table ft format-list fl", Kind::Text, "property", "property= autosize wrap hidetableheaders"),
    ("out-string out-null out-host", Kind::Text, "", "width= stream"),
    ("convertto-json convertfrom-json", Kind::Text, "", "depth= compress"),
    ("write-output echo write write-host", Kind::Text, "*", "nonewline foregroundcolor="),
    ("get-location gl pwd get-date", Kind::Text, "", "format="),
    ("get-command gcm", Kind::Text, "name", "name= all"),
];

/// What a command sends down the pipeline.
pub enum Flow {
    Text,
    /// Files, which `Select-String` would open.
    Files(Vec<Listing>),
    Unknown,
}

pub struct Listing {
    root: PathBuf,
    depth: Option<usize>,
    /// A file is in it if one of these matches its name or that of a folder above it.
    names: Vec<Wildcard>,
}

/// Each parameter's name and value. A list gives one for each member, and a switch has an empty value.
struct Bound<'a>(Vec<(&'static str, &'a str)>);

/// `None` if `name` is not one of them.
pub fn check(name: &str, words: &[Word], piped: Option<Flow>, place: Place) -> Option<Check<Flow>> {
    let &(_, kind, positional, parameters) = CMDLETS.iter().find(|(names, ..)| among(name, names))?;
    let bound = bind(words, positional, parameters)
        .map_err(|word| Doubt::Acts(tr!("runs `{name}` with {}", "会运行 `{name}` 并带上 {}", quoted(word))));
    Some(bound.and_then(|bound| run(name, kind, &bound, piped, place)))
}

fn run(name: &str, kind: Kind, bound: &Bound, piped: Option<Flow>, place: Place) -> Check<Flow> {
    match (kind, piped) {
        (Kind::Filter, piped) => return Ok(piped.unwrap_or(Flow::Text)),
        // Looking up a qualified name imports that module.
        (Kind::Text, _) if bound.values("name").any(|name| name.contains(['\\', '/'])) => {
            return Err(Doubt::Acts(tr!("runs `{name}` with a path", "会运行 `{name}` 并带上路径")));
        }
        (Kind::Text, Some(_)) if among(name, "write-output echo write") => return Ok(Flow::Unknown),
        (Kind::Text, _) => return Ok(Flow::Text),
        (_, None) | (Kind::Search, Some(Flow::Text)) => {}
        (Kind::Search | Kind::Read, Some(Flow::Files(listings))) if kind == Kind::Search || bound.0.is_empty() => {
            listings.iter().try_for_each(|listing| listing.read(place))?;
        }
        _ => {
            return Err(Doubt::Exposes(tr!(
                "gives `{name}` files that are only known when it runs",
                "会把运行时才能确定的文件交给 `{name}`"
            )));
        }
    }
    let paths = bound.paths(place)?;
    if matches!(kind, Kind::Read | Kind::Search) {
        paths.iter().try_for_each(|path| place.read(path))?;
        return Ok(Flow::Text);
    }
    paths.iter().try_for_each(|path| place.list(path))?;
    let is_deep = bound.values("recurse r depth").next().is_some();
    let mut written: Vec<_> = bound.values("path literalpath").collect();
    if written.is_empty() {
        written.push(".");
    }
    let mut listings = Vec::new();
    if is_deep {
        for path in written {
            listings.push(deep_listing(path, bound, place)?);
        }
    } else {
        let names = paths.iter().map(String::as_str).chain(written.into_iter().filter(|path| *path == "."));
        let listing =
            |root| Listing { root, depth: Some(usize::from(kind == Kind::Children)), names: bound.extensions() };
        listings.extend(names.filter_map(|name| place.locate(name)).map(listing));
    }
    Ok(if bound.values("name").next().is_some() { Flow::Text } else { Flow::Files(listings) })
}

/// With `-Recurse`, the last name of a path that is not a folder is looked for at every depth.
fn deep_listing(path: &str, bound: &Bound, place: Place) -> Check<Listing> {
    if let Some(root) = place.as_folder(path) {
        return Ok(Listing { root, depth: None, names: bound.extensions() });
    }
    let (folder, leaf) = path.rsplit_once(['/', '\\']).unwrap_or((".", path));
    let root = place
        .as_folder(&format!("{folder}/"))
        .ok_or_else(|| Doubt::Exposes(tr!("may look anywhere for {}", "可能在任意位置查找 {}", quoted(path))))?;
    let names = if leaf == "*" { bound.extensions() } else { vec![Wildcard::of(&leaf.to_lowercase())] };
    Ok(Listing { root, depth: None, names })
}

impl Listing {
    fn read(&self, place: Place) -> Check {
        // Windows PowerShell follows links.
        let mut walk = everything_under(&self.root, true);
        walk.max_depth(self.depth);
        let is_named = |path: &Path| {
            let below = path.strip_prefix(self.root.parent().unwrap_or(&self.root)).unwrap_or(path);
            below.iter().any(|name| self.names.iter().any(|glob| glob.matches(&name.to_string_lossy().to_lowercase())))
        };
        place.read_tree(&walk, |path| self.names.is_empty() || is_named(path))
    }
}

impl<'a> Bound<'a> {
    fn values(&self, names: &'static str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(name, _)| among(name, names)).map(|&(_, value)| value)
    }

    /// With wildcards expanded, which happens in quotes too.
    fn paths(&self, place: Place) -> Check<Vec<String>> {
        let mut paths = Vec::new();
        for &(parameter, path) in self.0.iter().filter(|(name, _)| among(name, "path literalpath")) {
            if path.starts_with('~') || path.contains('`') || place.locate(path).is_none() {
                return Err(exposes(path));
            }
            let pattern: Vec<_> = letters(&path.replace('\\', "/"), true).collect();
            if parameter == "path" && wildcard::is_pattern(&pattern) {
                paths.extend(wildcard::expand(&pattern, place)?);
            } else {
                paths.push(path.into());
            }
        }
        Ok(paths)
    }

    /// The filters, if all are like `*.rs`. One also matches short names, which keep three letters of an extension.
    fn extensions(&self) -> Vec<Wildcard> {
        let widen = |filter: &str| {
            let extension =
                filter.strip_prefix("*.").filter(|rest| !rest.is_empty() && rest.chars().all(char::is_alphanumeric))?;
            Some(Wildcard::of(&format!("*.{}*", extension.to_lowercase())))
        };
        // `-Include` is ignored beside `-LiteralPath`.
        let names = if self.values("literalpath").next().is_some() { "filter" } else { "filter include" };
        self.values(names).map(widen).collect::<Option<_>>().unwrap_or_default()
    }
}

/// Fails with the word that is not known to be harmless.
fn bind<'a>(words: &'a [Word], positional: &'static str, parameters: &'static str) -> Result<Bound<'a>, &'a str> {
    let is_parameter = |word: &Word| !word.is_quoted && word.text.starts_with('-');
    let (mut bound, mut unnamed) = (Vec::new(), Vec::new());
    let mut arguments = words.chunk_by(|_, next| next.continues_list);
    while let Some(argument) = arguments.next() {
        let first = &argument[0];
        if !is_parameter(first) {
            unnamed.push(argument);
            continue;
        }
        let name = first.text[1..].to_lowercase();
        let mut known = parameters.split_whitespace().chain(["erroraction=", "ea="]);
        let entry =
            known.find(|entry| entry.trim_end_matches('=') == name && argument.len() == 1).ok_or(&*first.text)?;
        match entry.strip_suffix('=') {
            Some(name) => {
                let values = arguments.next().filter(|values| !is_parameter(&values[0])).ok_or(&*first.text)?;
                bound.extend(values.iter().map(|value| (name, value.text.as_str())));
            }
            None => bound.push((entry, "")),
        }
    }
    let is_named =
        |name: &str| bound.iter().any(|&(given, _)| given == name || (name, given) == ("path", "literalpath"));
    let open: Vec<_> = positional.split_whitespace().filter(|name| !is_named(name)).collect();
    for (at, argument) in unnamed.into_iter().enumerate().filter(|_| positional != "*") {
        let name = open.get(at).ok_or(&*argument[0].text)?;
        bound.extend(argument.iter().map(|value| (*name, value.text.as_str())));
    }
    Ok(Bound(bound))
}
