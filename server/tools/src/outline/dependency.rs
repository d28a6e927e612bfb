//! `dependency`: the source and docs of a package, at the version that is installed.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use emendo_locale::Phrase;
use emendo_packages::Package;
use emendo_permissions::{Access, Files};
use emendo_syntax::Kind;
use serde::Deserialize;
use serde_json::Value;

use super::in_background;
use super::view::{self, Request};
use crate::{Context, Group, Info, Output, Reach, Tool, ToolError, clip, fail, parse};

/// Of the files that hold a symbol's name, this many are parsed, the likeliest first.
const MAX_PARSED: usize = 300;
const MAX_SHOWN: usize = 3;
const MAX_LISTED: usize = 20;

pub struct Dependency;

#[derive(Deserialize)]
struct Arguments {
    name: String,
    symbol: Option<String>,
    file: Option<String>,
    offset: Option<usize>,
    outline: Option<bool>,
    project: Option<String>,
}

#[async_trait::async_trait]
impl Tool for Dependency {
    fn info(&self) -> &'static Info {
        &Info {
            name: "dependency",
            description: "Look up an installed library or package (Cargo, npm, Python, Go, Maven, NuGet, gem, Composer): its version, files and README docs, or the source of a symbol or file.",
            parameters: &[
                ("name", "string", "or name@version"),
                ("symbol?", "string", ""),
                ("file?", "string", "in the package"),
                ("offset?", "integer", "first line of file"),
                ("outline?", "boolean", "of file"),
                ("project?", "string", "the folder that uses it"),
            ],
            group: Group::Read,
            verb: Phrase("Looking up", "查阅依赖"),
            reach: Reach::Reads,
        }
    }

    async fn run(&self, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        let Arguments { name, symbol, file, offset, outline, project } = parse(arguments)?;
        let [symbol, file, project] = [symbol, file, project].map(crate::given);
        let starts = match project {
            Some(folder) => vec![context.readable(&folder).await?],
            None => context.workspace.roots(),
        };
        let (package, others) = in_background(context, move |_| choose(&starts, &name)).await?;
        let title = format!("{} {} ({})", package.name, package.version, package.ecosystem);
        let Some(location) = package.location.clone() else {
            return fail(format!(
                "The project uses {title}, but its source is not on this machine. Have its package manager download the sources.\n{others}"
            ));
        };
        let shown = context.workspace.name(&location);
        let location = context.admit(location, &shown, Access::Read, String::new).await?;
        in_background(context, move |context| {
            let mut source = Source::new(package, location, context);
            let body = match (file, symbol) {
                (Some(file), symbol) => {
                    source.file(&file, Request { offset, limit: None, symbol }, outline == Some(true))?
                }
                (None, Some(symbol)) => source.symbol(symbol.trim())?,
                (None, None) => source.overview()?,
            };
            Ok(format!("{title} in {shown}\n{others}{body}").into())
        })
        .await
    }
}

/// The nearest package of that name, and a line about any others.
fn choose(starts: &[PathBuf], name: &str) -> Result<(Package, String), ToolError> {
    let variable = |name: &str| std::env::var_os(name).map(PathBuf::from);
    let mut found = starts.iter().flat_map(|start| emendo_packages::find(start, name, &variable));
    let Some(package) = found.next() else {
        return fail(format!(
            "No installed dependency is called {:?}. Looked in Cargo.lock, node_modules, the virtual environment or else the system's Python, go.mod, obj/project.assets.json, Gemfile.lock, Composer's vendor, and Maven and Gradle builds (give group:artifact@version if the build does not state it). For a project deep in the workspace, give `project`.",
            clip(name, 100)
        ));
    };
    let others: Vec<_> =
        found.take(MAX_LISTED).map(|other| format!("{}@{} ({})", other.name, other.version, other.ecosystem)).collect();
    Ok((package, if others.is_empty() { String::new() } else { format!("Also installed: {}\n", others.join(", ")) }))
}

/// A package whose location may be read.
struct Source<'a> {
    package: Package,
    location: PathBuf,
    names: Vec<String>,
    rules: Files<'a>,
    context: &'a Context,
}

impl<'a> Source<'a> {
    fn new(mut package: Package, location: PathBuf, context: &'a Context) -> Self {
        Self { names: package.files(), package, location, rules: context.permissions.files(), context }
    }

    /// Nothing from a secret file, or through a link to somewhere that would need approval.
    fn read(&mut self, name: &str) -> Option<String> {
        let path = self.package.path_of(name)?;
        let is_covered =
            path.starts_with(&self.location) && self.rules.is_covered_by(&self.location, &path, Access::Read);
        (is_covered || self.rules.is_free(&path, Access::Read)).then(|| self.package.read(name))?
    }

    fn overview(&mut self) -> Result<String, ToolError> {
        let mut text = format!("Files: {}\n", listing(&self.names, "", self.context.room / 16));
        if let Some(name) = Package::readme(&self.names).cloned()
            && let Some(readme) = self.read(&name)
        {
            let view = view::show(as_known(&name), &readme, Request::default(), self.context.room / 4)?;
            let _ = write!(text, "\n{name}\n{}", view.text);
        }
        Ok(text)
    }

    fn file(&mut self, given: &str, request: Request, as_outline: bool) -> Result<String, ToolError> {
        let (given, room) = (given.replace('\\', "/"), self.context.room);
        let name = given.trim_start_matches("./");
        if !self.names.iter().any(|known| known == name) {
            let inside = listing(&self.names, &format!("{}/", name.trim_end_matches('/')), room / 4);
            return match inside.is_empty() {
                true => fail(format!("The package has no such file. It has: {}", listing(&self.names, "", room / 16))),
                false => Ok(inside),
            };
        }
        let Some(text) = self.read(name) else { return fail("That file is not text, or needs approval. Try read.") };
        match as_outline.then(|| emendo_syntax::tags(as_known(name), &text)).flatten() {
            Some(mut tags) if !tags.symbols.is_empty() => {
                tags.symbols.retain(|symbol| symbol.line as usize >= request.offset.unwrap_or(0));
                Ok(view::outline(&text, &tags.symbols, room))
            }
            _ => Ok(view::show(as_known(name), &text, request, room)?.text),
        }
    }

    /// What a .NET library has in place of source. Each framework that it is built for has a copy.
    fn doc_comments(&mut self, parts: &[&str]) -> Option<String> {
        let is_wanted = |name: &&String| {
            let library = name.strip_suffix(".xml").map(|stem| format!("{stem}.dll"));
            library.is_some_and(|library| self.names.contains(&library))
        };
        let names: Vec<String> = self.names.iter().rev().filter(is_wanted).take(MAX_LISTED).cloned().collect();
        names.iter().find_map(|name| {
            let xml = self.read(name)?;
            let members = emendo_packages::documented_members(&xml, parts).join("\n");
            let text: String = members.lines().flat_map(|line| [line.trim(), "\n"]).collect();
            let shown = clip(&text, self.context.room / 2);
            let cut = if shown.len() < text.len() { "\n(there are more: qualify the name)" } else { "" };
            (!text.is_empty()).then(|| format!("\n{name} (doc comments only: the code is compiled)\n{shown}{cut}"))
        })
    }

    /// The name may start with modules, as in `serde_json::de::from_str`, which then only favour some files.
    fn symbol(&mut self, given: &str) -> Result<String, ToolError> {
        let parts: Vec<&str> =
            given.split(['.', ':', '#', '\\', '/', '(', ')']).filter(|part| !part.is_empty()).take(8).collect();
        if let Some(comments) = self.doc_comments(&parts) {
            return Ok(comments);
        }
        let short = parts.last().copied().unwrap_or(given);
        let mut names: Vec<String> =
            self.names.iter().filter(|name| emendo_syntax::language_name(name.as_ref()).is_some()).cloned().collect();
        let unlikeliness = |name: &str| {
            let words: Vec<&str> = name.split(['/', '.', '_', '-']).collect();
            let is_aside =
                ["test", "tests", "spec", "examples", "benches", "min"].iter().any(|word| words.contains(word));
            (
                is_aside,
                parts.iter().filter(|part| !name.split(['/', '.']).any(|word| word.eq_ignore_ascii_case(part))).count(),
            )
        };
        names.sort_by_cached_key(|name| unlikeliness(name));
        let (mut found, mut hidden, mut parsed) = (Vec::new(), Vec::new(), 0);
        for name in &names {
            if self.context.author.cancel.is_cancelled() || parsed == MAX_PARSED {
                break;
            }
            let Some(text) = self.read(name).filter(|text| text.contains(short)) else { continue };
            parsed += 1;
            let tags = emendo_syntax::tags(name.as_ref(), &text).unwrap_or_default();
            let is_unlisted = |line: &usize| tags.symbols.iter().all(|symbol| symbol.line as usize != *line);
            let lines = declaring_lines(&text, short).take(MAX_LISTED).filter(is_unlisted);
            hidden.extend(lines.map(|line| format!("{name}:{line}")));
            let mut endings = (0..parts.len()).map(|dropped| (dropped, tags.named(&parts[dropped..].join("."))));
            let Some((dropped, symbols)) = endings.find(|(_, symbols)| !symbols.is_empty()) else { continue };
            for symbol in symbols.into_iter().take(MAX_LISTED) {
                let (is_aside, unnamed) = unlikeliness(name);
                let is_member = symbol.name != parts[dropped..].join(".");
                let rank = (dropped, is_aside, is_member, matches!(symbol.kind, Kind::Value | Kind::Module), unnamed);
                let view = view::whole_or_abridged(&text, symbol, &tags.symbols, self.context.room / (MAX_SHOWN + 1));
                found.push((rank, format!("{name}: {}:{}", symbol.name, symbol.line), view.text));
            }
        }
        let mut notes = if parsed == MAX_PARSED {
            format!("(only {MAX_PARSED} files were searched: give `file`)\n")
        } else {
            String::new()
        };
        if !hidden.is_empty() {
            hidden.truncate(MAX_LISTED);
            let _ = writeln!(notes, "By the text alone, it may be defined in a macro at: {}", hidden.join(", "));
        }
        found.sort_by_key(|found| found.0);
        let Some(best) = found.first().map(|found| found.0) else {
            return fail(format!(
                "{} {} has no definition of `{}`. It may be generated, or come from another package. Files: {}\n{notes}",
                self.package.name,
                self.package.version,
                clip(given, 100),
                listing(&self.names, "", self.context.room / 16)
            ));
        };
        let shown = found.iter().take(MAX_SHOWN).take_while(|found| found.0 == best).count();
        let mut text: String = found[..shown].iter().map(|(_, place, source)| format!("\n{place}\n{source}")).collect();
        if found.len() > shown {
            text += "\nAlso defined in:\n";
            text.extend(found[shown..].iter().take(MAX_LISTED).map(|(_, place, _)| format!("{place}\n")));
        }
        Ok(text + &notes)
    }
}

/// The lines where a keyword stands before `name`. The parser does not look inside a macro such as `cfg_if!`.
fn declaring_lines<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = usize> + 'a {
    let declares = move |line: &str| {
        let words: Vec<&str> = line.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        words
            .windows(2)
            .any(|pair| pair[1] == name && ["fn", "struct", "enum", "trait", "type", "class"].contains(&pair[0]))
    };
    let lines = (1..)
        .zip(text.lines())
        .filter(move |(_, line)| line.contains(name) && !line.trim_start().starts_with(['/', '*', '#']));
    lines.filter(move |(_, line)| declares(line)).map(|(number, _)| number)
}

/// A Python distribution's README is the body of its `METADATA`.
fn as_known(name: &str) -> &Path {
    Path::new(if name.ends_with(".dist-info/METADATA") { "METADATA.md" } else { name })
}

/// The files in `folder`, to the depth that fits `room`. A deeper folder is given with its number of files.
fn listing(names: &[String], folder: &str, room: usize) -> String {
    let to_depth = |depth: usize| {
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        for name in names.iter().filter(|name| name.starts_with(folder)) {
            let end =
                name[folder.len()..].match_indices('/').nth(depth).map_or(name.len(), |(at, _)| folder.len() + at + 1);
            *counts.entry(&name[..end]).or_default() += 1;
        }
        let entries = counts
            .iter()
            .map(|(name, count)| if name.ends_with('/') { format!("{name} ({count})") } else { name.to_string() });
        entries.collect::<Vec<_>>().join(", ")
    };
    let fitting = (1..8).map(to_depth).take_while(|text| text.len() <= room).last();
    let text = fitting.unwrap_or_else(|| to_depth(0));
    if text.len() > room { format!("{}...", clip(&text, room)) } else { text }
}
