//! Mermaid's other diagrams: sequence, class, state, entity, Gantt and so on.

use mermaid_rs_renderer::{DiagramKind, RenderOptions, compute_layout, parse_mermaid_strict, render_svg};

use super::scanner::{Scanner, pattern};
use crate::{Picture, Result, refuse, text};

/// The library copies any real font that it measures into the user's cache folder. With this, it estimates.
const NO_FONT: &str = "EmendoNoFont";
/// Its routing of links slows sharply with their number.
const MAX_LINKS: usize = 120;

pub(super) fn draw(mermaid: &str) -> Result<Picture> {
    let mut graph =
        parse_mermaid_strict(mermaid).map_err(|error| format!("The diagram is not valid Mermaid: {error}."))?.graph;
    // The library takes any links for a flowchart, and is very slow to route them.
    if graph.kind == DiagramKind::Flowchart {
        refuse!("The diagram must start with its kind, such as `flowchart TD`.");
    }
    super::check_size(graph.nodes.len(), 0)?;
    if graph.edges.len() > MAX_LINKS {
        refuse!("A diagram of this kind takes {MAX_LINKS} links at most. Split it up.");
    }
    graph.node_links.clear();
    let RenderOptions { mut theme, mut layout } = RenderOptions::default();
    if graph.kind == DiagramKind::Er {
        layout.max_label_width_chars = 120;
        graph.nodes.values_mut().for_each(|entity| entity.label = with_types(&entity.label));
    }
    theme.font_family = NO_FONT.into();
    (theme.primary_color, theme.primary_border_color) = ("#eaf1fa".into(), "#2f6db5".into());
    (theme.sequence_actor_fill, theme.sequence_actor_border) = ("#eaf1fa".into(), "#2f6db5".into());
    let svg = render_svg(&compute_layout(&graph, &theme, &layout), &theme, &layout).replace(NO_FONT, text::FONTS);
    if !svg.contains("<text") {
        refuse!("Nothing in the diagram could be read. Check its Mermaid syntax.");
    }
    // Styles reach the SVG as they were written.
    let is_active = |node: roxmltree::Node| {
        matches!(node.tag_name().name(), "script" | "foreignObject" | "a")
            || node.attributes().any(|it| {
                it.name().starts_with("on") || (it.name() == "href" && !it.value().starts_with("data:image/"))
            })
    };
    if crate::xml::parse(&svg)?.descendants().any(is_active) {
        refuse!("A style in the diagram holds markup. Use plain colours.");
    }
    Picture::of_svg(svg)
}

/// The library would skip a line of a sequence diagram that it cannot read.
pub(super) fn check_sequence(mut text: Scanner) -> Result<()> {
    const KEYWORDS: &str = "participant actor create destroy box end loop alt else opt par par_over and critical option break \
        rect note activate deactivate autonumber title link links acctitle accdescr";
    while text.skip_gaps() {
        let is_message = pattern!(r"^[^\n:]+?--?(?:>>?|[x)])[^\n:]+:").is_match(text.rest);
        let word = text.word().to_lowercase();
        if !is_message && !KEYWORDS.split(' ').any(|keyword| keyword == word) {
            return Err(text.error("expected a message such as A->>B: text, or a keyword"));
        }
        text.rest = text.rest.split_once('\n').map_or("", |(_, rest)| rest);
    }
    Ok(())
}

/// With no font to measure, the library leaves out an entity's column of types. So each goes after its name.
fn with_types(entity: &str) -> String {
    let Some((name, attributes)) = entity.split_once("\n---\n") else { return entity.into() };
    let typed = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [kind, name, ref rest @ ..] => format!("\n_ {name}: {kind} {}", rest.join(" ")),
        _ => format!("\n{line}"),
    };
    format!("{name}\n---{}", attributes.lines().map(typed).collect::<String>())
}
