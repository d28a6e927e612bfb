//! Reads a Mermaid flowchart. What it cannot read is an error that names the line.

use std::collections::HashMap;
use std::sync::LazyLock;

use dagre::RankDir;
use regex::{Captures, Regex};

use super::flowchart::{Flowchart, Link, Node, Stroke, Tip};
use super::shape::{NOTATION, Shape};
use crate::{Error, Result, refuse};

const MAX_NESTING: usize = 8;

macro_rules! pattern {
    ($pattern:literal) => {{
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new($pattern).expect("a valid pattern"));
        &*PATTERN
    }};
}

#[derive(Default)]
struct Parser<'a> {
    source: &'a str,
    rest: &'a str,
    chart: Flowchart,
    /// The subgraphs that have not ended, each with the nodes named in it.
    open: Vec<(usize, Vec<usize>)>,
    class_styles: HashMap<&'a str, &'a str>,
    /// A node's id, with a class of it or its own style.
    classes: Vec<(&'a str, &'a str)>,
    styles: Vec<(&'a str, &'a str)>,
}

/// `None` if it is another kind of diagram.
pub(super) fn flowchart(source: &str) -> Result<Option<Flowchart>> {
    let mut parser = Parser { source, rest: source.trim_start(), ..Parser::default() };
    if let Some((front, rest)) = parser.rest.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---")) {
        let title = front.lines().find_map(|line| line.strip_prefix("title:")).unwrap_or_default().trim();
        parser.chart.title = serde_json::from_str(title).unwrap_or_else(|_| title.trim_matches('\'').into());
        parser.rest = rest;
    }
    parser.skip_gaps();
    match &*parser.word().to_lowercase() {
        "flowchart" | "graph" | "flowchart-elk" => {}
        "mindmap" => return super::mindmap::read(parser.chart.title, parser.rest).map(Some),
        "sequencediagram" => return parser.check_sequence().map(|()| None),
        _ => return Ok(None),
    }
    parser.chart.direction = match &*parser.word().to_uppercase() {
        "" | "TB" | "TD" => RankDir::TB,
        "BT" => RankDir::BT,
        "LR" => RankDir::LR,
        "RL" => RankDir::RL,
        _ => return Err(parser.error("the direction is TD, BT, LR or RL")),
    };
    while parser.skip_gaps() {
        parser.statement()?;
    }
    parser.finish().map(Some)
}

impl<'a> Parser<'a> {
    fn error(&self, problem: &str) -> Error {
        let number = self.source[..self.source.len() - self.rest.len()].matches('\n').count();
        let line = self.source.lines().nth(number).unwrap_or_default().trim();
        format!("Line {} of the diagram: {problem}: {}", number + 1, &line[..line.floor_char_boundary(200)]).into()
    }

    /// Returns whether anything is left.
    fn skip_gaps(&mut self) -> bool {
        loop {
            self.rest = self.rest.trim_start_matches(|c: char| c.is_whitespace() || c == ';');
            let end = match self.rest {
                rest if rest.starts_with("%%{") => "}%%",
                rest if rest.starts_with("%%") => "\n",
                rest => return !rest.is_empty(),
            };
            self.rest = self.rest.split_once(end).map_or("", |(_, rest)| rest);
        }
    }

    fn skip_spaces(&mut self) {
        self.rest = self.rest.trim_start_matches(|c: char| c.is_whitespace() && c != '\n');
    }

    fn eat(&mut self, text: &str) -> bool {
        self.skip_spaces();
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, pattern: &Regex) -> Option<Captures<'a>> {
        self.skip_spaces();
        let found = pattern.captures(self.rest)?;
        self.rest = &self.rest[found[0].len()..];
        Some(found)
    }

    /// It can hold a lone `-`, `.` or `/`.
    fn word(&mut self) -> &'a str {
        self.take(pattern!(r"^\w+(?:[-./]\w+)*")).map_or("", |found| found.get_match().as_str())
    }

    fn remainder(&mut self) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(['\n', ';']).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken.trim()
    }

    /// The library that draws these would skip a line that it cannot read.
    fn check_sequence(&mut self) -> Result<()> {
        const KEYWORDS: &str = "participant actor create destroy box end loop alt else opt par par_over and critical option break \
            rect note activate deactivate autonumber title link links acctitle accdescr";
        while self.skip_gaps() {
            let is_message = pattern!(r"^[^\n:]+?--?(?:>>?|[x)])[^\n:]+:").is_match(self.rest);
            let word = self.word().to_lowercase();
            if !is_message && !KEYWORDS.split(' ').any(|keyword| keyword == word) {
                return Err(self.error("expected a message such as A->>B: text, or a keyword"));
            }
            self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest);
        }
        Ok(())
    }

    fn statement(&mut self) -> Result<()> {
        let start = self.rest;
        let word = self.word();
        let stands_alone = !self.rest.starts_with(|c: char| !c.is_whitespace() && !";:".contains(c))
            && !self.rest.trim_start().starts_with(['-', '=', '&']);
        match if stands_alone { word } else { "" } {
            "subgraph" => self.open_group()?,
            "end" => self.close_group()?,
            "classDef" | "class" | "style" => {
                let (names, value) = split_list(self.remainder());
                for name in names.split(',').map(str::trim) {
                    match word {
                        "classDef" => drop(self.class_styles.insert(name, value)),
                        "class" => self.classes.push((name, value)),
                        _ => self.styles.push((name, value)),
                    }
                }
            }
            "direction" | "linkStyle" | "click" | "accTitle" | "accDescr" => drop(self.remainder()),
            _ => {
                self.rest = start;
                self.chain()?;
            }
        }
        self.skip_spaces();
        if !(self.rest.is_empty() || self.rest.starts_with(['\n', ';']) || self.rest.starts_with("%%")) {
            return Err(
                self.error("expected a link such as --> or the end of the line. Put text with brackets in quotes")
            );
        }
        Ok(())
    }

    fn open_group(&mut self) -> Result<()> {
        let start = self.rest;
        let (mut id, text) = (self.word(), self.bracketed()?);
        if text.is_none() {
            self.rest = start;
            id = self.remainder().trim_matches('"');
        }
        let index = self.index_of(id)?;
        if self.chart.nodes[index].shape == Shape::Group || self.open.len() == MAX_NESTING {
            return Err(self.error(&format!("a subgraph needs an id of its own, and nests {MAX_NESTING} deep at most")));
        }
        let node = &mut self.chart.nodes[index];
        (node.shape, node.text, node.parent) = (Shape::Group, text.map_or(id.into(), |(_, text)| text), None);
        self.open.push((index, Vec::new()));
        Ok(())
    }

    /// As in Mermaid, a node is in the first subgraph to end that names it.
    fn close_group(&mut self) -> Result<()> {
        let Some((group, named)) = self.open.pop() else { return Err(self.error("no subgraph is open")) };
        for index in named {
            let node = &mut self.chart.nodes[index];
            if node.shape != Shape::Group {
                node.parent.get_or_insert(group);
            }
        }
        self.chart.nodes[group].parent = self.open.last().map(|outer| outer.0);
        Ok(())
    }

    fn chain(&mut self) -> Result<()> {
        let mut sources = self.nodes()?;
        while let Some(link) = self.link() {
            let targets = self.nodes()?;
            super::check_size(0, self.chart.links.len() + sources.len() * targets.len())?;
            for &from in &sources {
                self.chart.links.extend(targets.iter().map(|&to| Link { from, to, ..link.clone() }));
            }
            sources = targets;
        }
        Ok(())
    }

    fn nodes(&mut self) -> Result<Vec<usize>> {
        let mut nodes = vec![self.node()?];
        while self.eat("&") {
            nodes.push(self.node()?);
        }
        Ok(nodes)
    }

    fn node(&mut self) -> Result<usize> {
        let id = self.word();
        if id.is_empty() {
            return Err(self.error("expected the id of a node"));
        }
        let (index, drawn) = (self.index_of(id)?, self.bracketed()?);
        let node = &mut self.chart.nodes[index];
        if let Some((shape, text)) = drawn.filter(|_| node.shape != Shape::Group) {
            (node.shape, node.text) = (shape, if text.is_empty() { id.into() } else { text });
        }
        if self.eat(":::") {
            let class = self.word();
            self.classes.push((id, class));
        }
        self.open.last_mut().into_iter().for_each(|(_, named)| named.push(index));
        Ok(index)
    }

    fn index_of(&mut self, id: &str) -> Result<usize> {
        let nodes = &mut self.chart.nodes;
        let index = nodes.iter().position(|node| node.id == id).unwrap_or(nodes.len());
        if index == nodes.len() {
            nodes.push(Node { id: id.into(), text: id.into(), ..Node::default() });
        }
        super::check_size(nodes.len(), 0).map(|()| index)
    }

    fn bracketed(&mut self) -> Result<Option<(Shape, String)>> {
        if let Some(found) = self.take(pattern!(r#"^@\{((?:"[^"]*"|[^"}])*)\}"#)) {
            let field = |pattern: &Regex| Some(pattern.captures(found.get(1)?.as_str())?.get(1)?.as_str());
            let shape = field(pattern!(r"shape:\s*([a-z-]+)")).and_then(Shape::named).unwrap_or_default();
            return Ok(Some((shape, plain_text(field(pattern!(r#"label:\s*("[^"]*"|[^,]*)"#)).unwrap_or_default()))));
        }
        let mut is_opened = false;
        for (shape, _, open, close) in NOTATION {
            let Some(inside) = self.rest.strip_prefix(open) else { continue };
            is_opened = true;
            let quoted = pattern!(r#"^ *"[^"]*" *"#).find(inside).map(|quoted| quoted.end());
            let bare = || inside.find(close).filter(|end| !inside[..*end].contains(['\n', '[', ']']));
            if let Some(end) = quoted.or_else(bare).filter(|end| inside[*end..].starts_with(close)) {
                self.rest = &inside[end + close.len()..];
                return Ok(Some((shape, plain_text(&inside[..end]))));
            }
        }
        if is_opened { Err(self.error("a bracket is not closed. Put text with brackets in quotes")) } else { Ok(None) }
    }

    fn link(&mut self) -> Option<Link> {
        let whole = pattern!(r"^([<ox]?)()(--+[-xo>]|==+[=xo>]|-\.+-[xo>]?|~~~+)");
        let around_text = pattern!(r#"^([<ox]?)(?:--|==|-\.)( *"[^"]*" *|[^\n>]+?)(--+[-xo>]|==+[=xo>]|\.+-[xo>]?)"#);
        let found = self.take(whole).or_else(|| self.take(around_text))?;
        let piped = self.take(pattern!(r#"^\|( *"[^"]*" *|[^|\n]*)\|"#));
        let tip = |sign| match sign {
            Some('<' | '>') => Tip::Arrow,
            Some('o') => Tip::Circle,
            Some('x') => Tip::Cross,
            _ => Tip::None,
        };
        let strokes = [('.', Stroke::Dotted), ('=', Stroke::Thick), ('~', Stroke::Invisible)];
        Some(Link {
            text: plain_text(piped.as_ref().map_or(&found[2], |piped| &piped[1])),
            stroke: strokes.iter().find(|(sign, _)| found[3].contains(*sign)).map_or(Stroke::Solid, |it| it.1),
            tips: [tip(found[1].chars().next()), tip(found[3].chars().last())],
            ..Link::default()
        })
    }

    fn finish(mut self) -> Result<Flowchart> {
        if let Some((group, _)) = self.open.last() {
            refuse!("The subgraph {} has no `end`.", self.chart.nodes[*group].id);
        } else if self.chart.nodes.is_empty() {
            refuse!("The flowchart has no nodes.");
        }
        for node in &mut self.chart.nodes {
            let classes = self.classes.iter().filter(|(id, _)| *id == node.id).map(|(_, class)| *class);
            let shared = ["default"].into_iter().chain(classes).filter_map(|class| self.class_styles.get(class));
            let own = self.styles.iter().filter(|(id, _)| *id == node.id).map(|(_, style)| style);
            let rules: Vec<_> =
                shared.chain(own).flat_map(|style| style.split(',')).filter_map(|it| it.split_once(':')).collect();
            let last = |name| rules.iter().rev().find(|rule| rule.0.trim() == name).and_then(|rule| colour(rule.1));
            (node.fill, node.stroke, node.ink) = (last("fill"), last("stroke"), last("color"));
        }
        Ok(self.chart)
    }
}

/// Splits "a, b value" after its list.
fn split_list(text: &str) -> (&str, &str) {
    let (list, value) = text.split_at(pattern!(r"^[^\s,]+(?:\s*,\s*[^\s,]+)*").find(text).map_or(0, |list| list.end()));
    (list, value.trim())
}

fn colour(text: &str) -> Option<String> {
    let digits = match text.trim() {
        "white" => "fff",
        "black" => "000",
        text => text.strip_prefix('#').filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()))?,
    };
    match digits.len() {
        3 => Some(digits.chars().fold("#".into(), |all, digit| format!("{all}{digit}{digit}"))),
        6 | 8 => Some(format!("#{}", &digits[..6])),
        _ => None,
    }
}

/// Without quotes and emphasis, and with line breaks and entities made real.
pub(super) fn plain_text(written: &str) -> String {
    let written = written.trim();
    let text = written.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(written);
    let text =
        text.strip_prefix('`').and_then(|text| text.strip_suffix('`')).map_or(text.into(), |it| it.replace("**", ""));
    let real = |found: &Captures| match found.get(2).map(|name| name.as_str()) {
        None => if found.get(1).is_some() { "\n" } else { "" }.to_owned(),
        Some(name) => {
            let known = [("quot", '"'), ("lt", '<'), ("gt", '>'), ("amp", '&'), ("nbsp", ' ')];
            let named = known.iter().find(|entity| entity.0 == name).map(|entity| entity.1);
            named.or_else(|| char::from_u32(name.parse().ok()?)).map_or(found[0].into(), String::from)
        }
    };
    pattern!(r"(<br */?>|\\n)|</?(?:b|i|em|strong|small)>|(?:&#|[#&])([a-z0-9]+);")
        .replace_all(&text, real)
        .into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(source: &str) -> Flowchart {
        flowchart(source).unwrap().unwrap()
    }

    #[test]
    fn reads_every_way_to_write_a_link() {
        let chart = read(
            "graph LR; index-->a-b.c & 乙 -- 是 --> x -.->|\"a|b\"| o == go ==> e <-. no .-> f --- g --o h\n class --> a",
        );
        let seen = |link: &Link| {
            format!("{} {} {:?} {}", chart.nodes[link.from].id, chart.nodes[link.to].id, link.stroke, link.text)
        };
        let expected = "index a-b.c Solid ,index 乙 Solid ,a-b.c x Solid 是,乙 x Solid 是,x o Dotted a|b,o e Thick go,\
            e f Dotted no,f g Solid ,g h Solid ,class a Solid ";
        assert_eq!(chart.links.iter().map(seen).collect::<Vec<_>>().join(","), expected);
        assert_eq!(
            [6, 7, 8].map(|at| chart.links[at].tips),
            [[Tip::Arrow; 2], [Tip::None; 2], [Tip::None, Tip::Circle]]
        );
    }

    #[test]
    fn reads_shapes_groups_and_styles() {
        for (shape, _, open, close) in NOTATION {
            let chart = read(&format!("flowchart\n a{open}one{close} --> b{open}\"f(x) [#quot;]<br>2\"{close}"));
            let seen: Vec<_> = chart.nodes.iter().map(|node| (node.shape, &*node.text)).collect();
            assert_eq!(seen, [(shape, "one"), (shape, "f(x) [\"]\n2")]);
        }
        let chart = read(
            "---\ntitle: T\n---\n%% c\nflowchart TD\n a --> in\n subgraph out [Outer]\n a\n subgraph in\n b:::hot --> a\n end\n end\n\
            classDef hot fill:#f00, color:white\n style a fill:url(x)",
        );
        let parent = |node: &Node| node.parent.map(|at| &*chart.nodes[at].text);
        assert_eq!(chart.nodes.iter().map(parent).collect::<Vec<_>>(), [Some("in"), Some("Outer"), None, Some("in")]);
        assert_eq!((&*chart.title, chart.nodes[3].colours()[0], &chart.nodes[0].fill), ("T", "#ff0000", &None));
    }

    #[test]
    fn a_mind_map_is_a_tree_and_a_sequence_is_checked() {
        let chart = read("mindmap\n root((根))\n  A (one)\n     b[B]\n  C");
        let pairs: Vec<_> =
            chart.links.iter().map(|link| [link.from, link.to].map(|at| &*chart.nodes[at].text)).collect();
        assert_eq!(pairs, [["根", "A (one)"], ["A (one)", "B"], ["根", "C"]]);
        let sequence = "sequenceDiagram\n actor 甲\n loop x\n 甲-->>+B: hi; there\n end\n Note over B: n\n";
        assert!(flowchart(sequence).unwrap().is_none());
        assert!(flowchart(&format!("{sequence} B says no")).err().unwrap().to_string().starts_with("Line 7 "));
    }

    #[test]
    fn a_flowchart_needs_its_first_line_in_any_letter_case() {
        assert_eq!(read("Graph lr\n a --> b").links.len(), 1);
        assert!(crate::diagram::Diagram::new("a --> b").err().unwrap().to_string().contains("flowchart TD"));
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        for wrong in ["a[open --> b", "a -->", "a -> b", "what is this", "end", "a[x] b"] {
            let error = flowchart(&format!("flowchart TD\n ok\n {wrong}\n c --> d")).err().expect(wrong).to_string();
            assert!(error.starts_with("Line 3 ") && error.ends_with(wrong), "{error}");
        }
    }
}
