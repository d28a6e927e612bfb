//! Diagrams from Mermaid. Flowcharts are read and drawn here, since draw.io and Visio need their shapes.

mod drawio;
mod flowchart;
mod graph;
mod layout;
mod mindmap;
mod others;
mod parse;
mod scanner;
mod shape;
mod style;
mod svg;
mod visio;

pub use graph::{Edge, Graph, Node};
use serde::{Deserialize, Serialize};

use crate::{Picture, Result, refuse};

const MAX_SOURCE_BYTES: usize = 64 << 10;
const MAX_NODES: usize = 200;
const MAX_EDGES: usize = 400;

#[derive(Serialize, Deserialize)]
pub struct Diagram {
    pub picture: Picture,
    flowchart: Option<flowchart::Flowchart>,
}

impl Diagram {
    pub(crate) fn new(mermaid: &str) -> Result<Self> {
        if mermaid.len() > MAX_SOURCE_BYTES {
            refuse!("The diagram has over {} KiB of Mermaid. Split it up.", MAX_SOURCE_BYTES >> 10);
        }
        let mermaid = mermaid.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let Some(mut chart) = parse::flowchart(&mermaid)? else {
            return Ok(Self { picture: others::draw(&mermaid)?, flowchart: None });
        };
        layout::arrange(&mut chart);
        Ok(Self { picture: svg::draw(&chart), flowchart: Some(chart) })
    }

    pub fn drawio(&self) -> Result<String> {
        Ok(drawio::write(self.flowchart()?))
    }

    pub fn visio(&self) -> Result<Vec<u8>> {
        visio::write(self.flowchart()?)
    }

    fn flowchart(&self) -> Result<&flowchart::Flowchart> {
        Ok(self.flowchart.as_ref().ok_or("Only a flowchart becomes .drawio or .vsdx. Use .svg, .png or .html.")?)
    }
}

fn check_size(nodes: usize, edges: usize) -> Result<()> {
    if nodes > MAX_NODES || edges > MAX_EDGES {
        refuse!("A diagram takes {MAX_NODES} nodes and {MAX_EDGES} edges at most. Split it up.");
    }
    Ok(())
}
