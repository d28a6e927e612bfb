//! Reads a Mermaid flowchart. What it cannot read is an error that names the line.

use dagre::RankDir;
use regex::Regex;

use super::flowchart::{Flowchart, Link, Node, Stroke, Tip};
use super::scanner::{Scanner, pattern, plain_text};
use super::shape::{NOTATION, Shape};
use super::style::Styles;
use crate::{Result, refuse};

const MAX_NESTING: usize = 8;

#[derive(Default)]
struct Parser<'a> {
    text: Scanner<'a>,
    chart: Flowchart,
    /// The subgraphs that have not ended, each with the nodes named in it.
    open: Vec<(usize, Vec<usize>)>,
    styles: Styles<'a>,
}

/// `None` if it is another kind of diagram.
pub(super) fn flowchart(source: &str) -> Result<Option<Flowchart>> {
    let mut parser = Parser { text: Scanner::new(source), ..Parser::default() };
    if let Some((front, rest)) = parser.text.rest.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---")) {
        let title = front.lines().find_map(|line| line.strip_prefix("title:")).unwrap_or_default().trim();
        parser.chart.title = serde_json::from_str(title).unwrap_or_else(|_| title.trim_matches('\'').into());
        parser.text.rest = rest;
    }
    parser.text.skip_gaps();
    match &*parser.text.word().to_lowercase() {
        "flowchart" | "graph" | "flowchart-elk" => {}
        "mindmap" => return super::mindmap::read(parser.chart.title, parser.text.rest).map(Some),
        "sequencediagram" => return super::others::check_sequence(parser.text).map(|()| None),
        _ => return Ok(None),
    }
    parser.chart.direction = match &*parser.text.word().to_uppercase() {
        "" | "TB" | "TD" => RankDir::TB,
        "BT" => RankDir::BT,
        "LR" => RankDir::LR,
        "RL" => RankDir::RL,
        _ => return Err(parser.text.error("the direction is TD, BT, LR or RL")),
    };
    while parser.text.skip_gaps() {
        parser.statement()?;
    }
    parser.finish().map(Some)
}

impl Parser<'_> {
    fn statement(&mut self) -> Result<()> {
        let start = self.text.rest;
        let word = self.text.word();
        let stands_alone = !self.text.rest.starts_with(|c: char| !c.is_whitespace() && !";:".contains(c))
            && !self.text.rest.trim_start().starts_with(['-', '=', '&']);
        match if stands_alone { word } else { "" } {
            "subgraph" => self.open_group()?,
            "end" => self.close_group()?,
            "classDef" | "class" | "style" => self.styles.declare(word, self.text.remainder()),
            "direction" | "linkStyle" | "click" | "accTitle" | "accDescr" => drop(self.text.remainder()),
            _ => {
                self.text.rest = start;
                self.chain()?;
            }
        }
        self.text.skip_spaces();
        if !(self.text.rest.is_empty() || self.text.rest.starts_with(['\n', ';']) || self.text.rest.starts_with("%%")) {
            return Err(self
                .text
                .error("expected a link such as --> or the end of the line. Put text with brackets in quotes"));
        }
        Ok(())
    }

    fn open_group(&mut self) -> Result<()> {
        let start = self.text.rest;
        let (mut id, text) = (self.text.word(), self.bracketed()?);
        if text.is_none() {
            self.text.rest = start;
            id = self.text.remainder().trim_matches('"');
        }
        let index = self.index_of(id)?;
        if self.chart.nodes[index].shape == Shape::Group || self.open.len() == MAX_NESTING {
            return Err(self
                .text
                .error(&format!("a subgraph needs an id of its own, and nests {MAX_NESTING} deep at most")));
        }
        let node = &mut self.chart.nodes[index];
        (node.shape, node.text, node.parent) = (Shape::Group, text.map_or(id.into(), |(_, text)| text), None);
        self.open.push((index, Vec::new()));
        Ok(())
    }

    /// As in Mermaid, a node is in the first subgraph to end that names it.
    fn close_group(&mut self) -> Result<()> {
        let Some((group, named)) = self.open.pop() else { return Err(self.text.error("no subgraph is open")) };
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
        while self.text.eat("&") {
            nodes.push(self.node()?);
        }
        Ok(nodes)
    }

    fn node(&mut self) -> Result<usize> {
        let id = self.text.word();
        if id.is_empty() {
            return Err(self.text.error("expected the id of a node"));
        }
        let (index, drawn) = (self.index_of(id)?, self.bracketed()?);
        let node = &mut self.chart.nodes[index];
        if let Some((shape, text)) = drawn.filter(|_| node.shape != Shape::Group) {
            (node.shape, node.text) = (shape, if text.is_empty() { id.into() } else { text });
        }
        if self.text.eat(":::") {
            let class = self.text.word();
            self.styles.add_class(id, class);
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
        if let Some(found) = self.text.take(pattern!(r#"^@\{((?:"[^"]*"|[^"}])*)\}"#)) {
            let field = |pattern: &Regex| Some(pattern.captures(found.get(1)?.as_str())?.get(1)?.as_str());
            let shape = field(pattern!(r"shape:\s*([a-z-]+)")).and_then(Shape::named).unwrap_or_default();
            return Ok(Some((shape, plain_text(field(pattern!(r#"label:\s*("[^"]*"|[^,]*)"#)).unwrap_or_default()))));
        }
        let mut is_opened = false;
        for (shape, _, open, close) in NOTATION {
            let Some(inside) = self.text.rest.strip_prefix(open) else { continue };
            is_opened = true;
            let quoted = pattern!(r#"^ *"[^"]*" *"#).find(inside).map(|quoted| quoted.end());
            let bare = || inside.find(close).filter(|end| !inside[..*end].contains(['\n', '[', ']']));
            if let Some(end) = quoted.or_else(bare).filter(|end| inside[*end..].starts_with(close)) {
                self.text.rest = &inside[end + close.len()..];
                return Ok(Some((shape, plain_text(&inside[..end]))));
            }
        }
        if is_opened {
            Err(self.text.error("a bracket is not closed. Put text with brackets in quotes"))
        } else {
            Ok(None)
        }
    }

    fn link(&mut self) -> Option<Link> {
        let whole = pattern!(r"^([<ox]?)()(--+[-xo>]|==+[=xo>]|-\.+-[xo>]?|~~~+)");
        let around_text = pattern!(r#"^([<ox]?)(?:--|==|-\.)( *"[^"]*" *|[^\n>]+?)(--+[-xo>]|==+[=xo>]|\.+-[xo>]?)"#);
        let found = self.text.take(whole).or_else(|| self.text.take(around_text))?;
        let piped = self.text.take(pattern!(r#"^\|( *"[^"]*" *|[^|\n]*)\|"#));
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
            self.styles.paint(node);
        }
        Ok(self.chart)
    }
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
