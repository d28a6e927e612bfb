//! DOCX, as it reads with its tracked changes accepted.

mod numbering;
mod styles;

use std::collections::HashSet;

use emendo_locale::one_line;
use roxmltree::Node;

use self::numbering::Numbering;
use self::styles::Styles;
use crate::markdown::{plain, table, wrapped};
use crate::package::{Links, Package, Walk};
use crate::{Result, slides};

/// Word's own limit.
const MAX_COLUMNS: usize = 63;
/// The parts that hold notes, the element of one, and how its mark begins.
const NOTES: [(&str, &str, &str); 3] =
    [("footnotes", "footnote", ""), ("endnotes", "endnote", "end"), ("comments", "comment", "comment")];

struct Reader<'a, 'p> {
    package: &'a mut Package<'p>,
    links: Links,
    styles: &'a Styles,
    numbering: &'a mut Numbering,
    /// Text boxes and charts, which follow the paragraph that they are anchored in.
    floating: Vec<Block>,
}

enum Block {
    Heading(usize, String),
    Item(String),
    Code(String),
    Table(Vec<Vec<String>>),
    Text(String),
}

/// Runs of text, each with the mark of its emphasis.
type Runs = Vec<(&'static str, String)>;

pub fn markdown(bytes: &[u8]) -> Result<String> {
    let mut package = Package::open(bytes)?;
    let main = package.main_part()?.unwrap_or_default();
    let links = package.links(&main)?;
    let styles = package.read_if(links.of_kind("styles").next(), |_, root| Ok(Styles::new(root)))?;
    let mut numbering = package.read_if(links.of_kind("numbering").next(), |_, root| Ok(Numbering::new(root)))?;
    let mut read = |part: &str, write: &dyn Fn(&mut Reader, Node) -> String| {
        package.read(part, |package, root| {
            let (links, numbering) = (package.links(part)?, &mut numbering);
            Ok(write(&mut Reader { package, links, styles: &styles, numbering, floating: Vec::new() }, root))
        })
    };
    let mut text = read(&main, &|reader, root| joined(reader.blocks(root)))?;
    for (kind, element, mark) in NOTES {
        let notes = |reader: &mut Reader, root: Node| {
            let note = |note: Node| {
                let author = note.get("author").map(|author| format!("{author}: ")).unwrap_or_default();
                let (id, said) = (note.get("id").unwrap_or_default(), one_line(&flat(reader.blocks(note))));
                (!said.is_empty()).then(|| format!("[^{mark}{id}]: {author}{said}\n\n"))
            };
            root.each(element).filter_map(note).collect()
        };
        text.extend(links.of_kind(kind).filter_map(|part| read(part, &notes).ok()));
    }
    let mut shown = HashSet::new();
    for (kind, part) in
        ["header", "footer"].into_iter().flat_map(|kind| links.of_kind(kind).map(move |part| (kind, part)))
    {
        let said = read(part, &|reader, root| one_line(&flat(reader.blocks(root)))).unwrap_or_default();
        if said.contains(char::is_alphabetic) && shown.insert(said.clone()) {
            text += &format!("[The pages' {kind}: {said}]\n\n");
        }
    }
    Ok(text)
}

fn joined(blocks: Vec<Block>) -> String {
    let (mut text, mut blocks) = (String::new(), blocks.into_iter().peekable());
    while let Some(block) = blocks.next() {
        text += &match block {
            Block::Heading(level, title) => format!("{} {title}\n\n", "#".repeat(level.min(6))),
            Block::Item(item) if matches!(blocks.peek(), Some(Block::Item(_))) => format!("{item}\n"),
            Block::Item(item) => format!("{item}\n\n"),
            Block::Text(paragraph) => format!("{paragraph}\n\n"),
            Block::Table(rows) => table(&rows) + "\n",
            Block::Code(mut code) => {
                while let Some(Block::Code(line)) = blocks.next_if(|next| matches!(next, Block::Code(_))) {
                    code.extend(["\n", &line]);
                }
                let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
                format!("{0}\n{code}\n{0}\n\n", "`".repeat(3.max(longest + 1)))
            }
        };
    }
    text
}

/// For a cell or a note, which cannot hold headings and tables.
fn flat(blocks: Vec<Block>) -> String {
    let line = |block| match block {
        Block::Table(rows) => rows.iter().map(|row| row.join("; ")).collect::<Vec<_>>().join("\n"),
        Block::Heading(_, text) | Block::Item(text) | Block::Code(text) | Block::Text(text) => text,
    };
    blocks.into_iter().map(line).collect::<Vec<_>>().join("\n")
}

fn marked(runs: Runs) -> String {
    let join = |same: &[(&str, String)]| {
        wrapped(&same.iter().map(|(_, text)| &**text).collect::<String>(), same[0].0, same[0].0)
    };
    runs.chunk_by(|a, b| a.0 == b.0).map(join).collect()
}

/// Rows and cells may be wrapped in content controls.
fn members<'a, 'i>(node: Node<'a, 'i>, name: &'static str) -> Vec<Node<'a, 'i>> {
    let of = |child: Node<'a, 'i>| match child.name() {
        "sdt" | "sdtContent" | "customXml" => members(child, name),
        found => Vec::from_iter((found == name).then_some(child)),
    };
    node.children().flat_map(of).collect()
}

impl Reader<'_, '_> {
    fn blocks(&mut self, node: Node) -> Vec<Block> {
        let mut blocks = Vec::new();
        for child in node.children() {
            match child.name() {
                "p" => {
                    let outer = std::mem::take(&mut self.floating);
                    blocks.extend(self.paragraph(child));
                    blocks.extend(std::mem::replace(&mut self.floating, outer));
                }
                "tbl" => blocks.push(self.table(child)),
                "del" | "moveFrom" | "Fallback" => {}
                _ => blocks.extend(self.blocks(child)),
            }
        }
        blocks
    }

    fn paragraph(&mut self, node: Node) -> Option<Block> {
        let (mut runs, style) = (Runs::new(), self.styles.of(node));
        self.inline(node, &mut runs);
        let bare: String = runs.iter().map(|(_, text)| &**text).collect();
        if style.is_code {
            return Some(Block::Code(bare));
        } else if bare.trim().is_empty() && node.at("pPr/rPr/del").is_some() {
            return None;
        }
        let label = style.list.and_then(|list| self.numbering.next(list, style.depth));
        let text = plain(&marked(runs));
        Some(match (style.heading, label) {
            _ if text.is_empty() => return None,
            (Some(level), label) => {
                Block::Heading(level, one_line(&format!("{} {bare}", label.filter(|it| it != "-").unwrap_or_default())))
            }
            (None, Some(label)) if !label.is_empty() => {
                Block::Item(format!("{}{label} {text}", "   ".repeat(style.depth)))
            }
            (None, _) => Block::Text(text),
        })
    }

    fn inline(&mut self, node: Node, runs: &mut Runs) {
        for child in node.children() {
            let mut add = |text: String| runs.push((emphasis(node), text));
            let id = child.get("id").unwrap_or_default();
            match child.name() {
                "t" => add(child.all_text()),
                "tab" => add("\t".into()),
                "br" | "cr" => add("\n".into()),
                "sym" => add(symbol(child)),
                "noBreakHyphen" => add("-".into()),
                "footnoteReference" => runs.push(("", format!("[^{id}]"))),
                "endnoteReference" => runs.push(("", format!("[^end{id}]"))),
                "commentReference" => runs.push(("", format!("[^comment{id}]"))),
                "hyperlink" => {
                    let mut inner = Runs::new();
                    self.inline(child, &mut inner);
                    match self.links.target(child, "id") {
                        Some(address) => runs.push(("", wrapped(&marked(inner), "[", &format!("]({address})")))),
                        None => runs.extend(inner),
                    }
                }
                "oMath" => runs.push(("", format!("${}$", formula(child)))),
                "pic" => {
                    let about = child.ancestors().find_map(|outer| outer.at("docPr")?.get("descr"));
                    runs.push(("", slides::picture(about)));
                }
                "imagedata" => runs.push(("", slides::picture(child.get("title")))),
                "txbxContent" => {
                    let blocks = self.blocks(child);
                    self.floating.extend(blocks);
                }
                "chart" | "relIds" => {
                    self.floating.extend(slides::graphic(self.package, &self.links, child).map(Block::Text))
                }
                "pPr" | "rPr" | "del" | "moveFrom" | "Fallback" | "rt" => {}
                "r" if is_on(child, "rPr/vanish") => {}
                _ => self.inline(child, runs),
            }
        }
    }

    /// A cell that spans rows is repeated in each, so that every row can be read alone.
    fn table(&mut self, node: Node) -> Block {
        let mut rows: Vec<Vec<String>> = Vec::new();
        for row in members(node, "tr").into_iter().filter(|row| row.at("trPr/del").is_none()) {
            let mut cells = vec![String::new(); row.number("trPr/gridBefore").unwrap_or(0).min(MAX_COLUMNS)];
            for cell in members(row, "tc") {
                let goes_on = cell.at("tcPr/vMerge").is_some_and(|merge| merge.get("val") != Some("restart"));
                let above = rows.last().and_then(|above| above.get(cells.len())).filter(|_| goes_on).cloned();
                cells.push(above.unwrap_or_else(|| flat(self.blocks(cell))));
                let span = cell.number("tcPr/gridSpan").unwrap_or(1).clamp(1, MAX_COLUMNS);
                cells.resize(cells.len() + span - 1, String::new());
            }
            rows.push(cells);
        }
        Block::Table(rows)
    }
}

fn is_on(node: Node, path: &'static str) -> bool {
    node.at(path).is_some_and(|flag| !matches!(flag.get("val"), Some("0" | "false" | "off")))
}

/// A character of a symbol font, which Unicode does not number alike.
fn symbol(node: Node) -> String {
    let (font, code) = (node.get("font").unwrap_or_default(), node.get("char").unwrap_or_default());
    let known = match (font, u16::from_str_radix(code, 16).unwrap_or_default() & 0xff) {
        ("Symbol", 0x57) => 'Ω',
        ("Symbol", 0x6d) => 'µ',
        ("Symbol", 0xa3) => '≤',
        ("Symbol", 0xb0) => '°',
        ("Symbol", 0xb1) => '±',
        ("Symbol", 0xb3) => '≥',
        ("Symbol", 0xb4) => '×',
        ("Wingdings", 0xa8) | ("Wingdings 2", 0xa3) => '☐',
        ("Wingdings", 0xfe) | ("Wingdings 2", 0x52) => '☑',
        ("Wingdings", 0xfd) => '☒',
        ("Wingdings", 0xfc) => '✓',
        _ => return format!("[{font} character {code}]"),
    };
    known.into()
}

fn emphasis(run: Node) -> &'static str {
    match (is_on(run, "rPr/b"), is_on(run, "rPr/i"), run.value("rPr/rStyle")) {
        _ if is_on(run, "rPr/strike") || is_on(run, "rPr/dstrike") => "~~",
        _ if run.value("rPr/vertAlign") == Some("superscript") => "^",
        _ if run.value("rPr/vertAlign") == Some("subscript") => "~",
        (.., Some("VerbatimChar" | "SourceText" | "HTMLCode")) => "`",
        (true, true, _) => "***",
        (true, ..) | (.., Some("Strong")) => "**",
        (_, true, _) | (.., Some("Emphasis")) => "*",
        _ => "",
    }
}

/// An equation on one line, near enough to TeX to be read.
fn formula(node: Node) -> String {
    let inner = || node.children().map(formula).collect::<String>();
    let sign = |path, usual| node.value(path).unwrap_or(usual);
    match node.name() {
        "t" => node.all_text(),
        "num" => format!("\\frac{{{}}}", inner()),
        "den" => format!("{{{}}}", inner()),
        "sup" => wrapped(&inner(), "^{", "}"),
        "sub" | "lim" => wrapped(&inner(), "_{", "}"),
        "deg" => wrapped(&inner(), "[", "]"),
        "rad" => format!("\\sqrt{}", inner()),
        "e" if node.parent().is_some_and(|parent| parent.name() == "rad") => format!("{{{}}}", inner()),
        "nary" => format!("{}{}", sign("naryPr/chr", "∫"), inner()),
        "d" => {
            let parts = node.each("e").map(formula).collect::<Vec<_>>().join(sign("dPr/sepChr", "|"));
            format!("{}{parts}{}", sign("dPr/begChr", "("), sign("dPr/endChr", ")"))
        }
        "mr" => node.each("e").map(formula).collect::<Vec<_>>().join(" & ") + " \\\\ ",
        _ => inner(),
    }
}
