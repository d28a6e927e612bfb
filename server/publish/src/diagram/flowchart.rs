//! A flowchart, in pixels from its top left corner once it is laid out.

use dagre::RankDir;
use serde::{Deserialize, Serialize};

use super::shape::Shape;
use crate::picture::INK;

pub(super) type Point = (f64, f64);

pub(super) const TEXT_SIZE: f64 = 14.0;
pub(super) const SMALL_SIZE: f64 = 13.0;
pub(super) const LINE_HEIGHT: f64 = 19.0;
pub(super) const LINK_COLOUR: &str = "#5b6675";
pub(super) const TITLE_HEIGHT: f64 = 48.0;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Flowchart {
    pub title: String,
    /// Only the layout needs it.
    #[serde(skip)]
    pub direction: RankDir,
    pub nodes: Vec<Node>,
    pub links: Vec<Link>,
    pub size: Point,
}

/// A subgraph is a node too.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Node {
    pub id: String,
    /// With its line breaks.
    pub text: String,
    pub shape: Shape,
    pub parent: Option<usize>,
    /// Each as `#rrggbb`.
    pub fill: Option<String>,
    pub stroke: Option<String>,
    pub ink: Option<String>,
    pub centre: Point,
    pub size: Point,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Link {
    pub from: usize,
    pub to: usize,
    pub text: String,
    pub stroke: Stroke,
    /// At its start and its end.
    pub tips: [Tip; 2],
    pub points: Vec<Point>,
    pub text_at: Point,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum Stroke {
    #[default]
    Solid,
    Dotted,
    Thick,
    Invisible,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum Tip {
    #[default]
    None,
    Arrow,
    Circle,
    Cross,
}

impl Flowchart {
    /// Innermost first.
    pub fn groups_of(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.nodes[node].parent, |group| self.nodes[*group].parent)
    }

    /// In the order that they are drawn in: each group before what it holds.
    pub fn stacked(&self) -> Vec<(usize, &Node)> {
        let mut nodes: Vec<_> = self.nodes.iter().enumerate().collect();
        nodes.sort_by_key(|(index, node)| (node.shape != Shape::Group, self.groups_of(*index).count()));
        nodes
    }

    pub fn visible_links(&self) -> impl Iterator<Item = &Link> {
        self.links.iter().filter(|link| link.stroke != Stroke::Invisible)
    }
}

impl Node {
    /// Of its fill, its outline and its text.
    pub fn colours(&self) -> [&str; 3] {
        let (fill, stroke) = match self.shape {
            Shape::Group => ("#f7f8fa", "#c3cad4"),
            Shape::Diamond | Shape::Hexagon => ("#fdf3e1", "#d08a2b"),
            Shape::Stadium | Shape::Circle => ("#e4f4f1", "#2a9d8f"),
            Shape::Cylinder => ("#f0ebf8", "#8668b8"),
            _ => ("#eaf1fa", "#2f6db5"),
        };
        let fill = self.fill.as_deref().unwrap_or(fill);
        let channel = |at: usize| u32::from_str_radix(&fill[at..at + 2], 16).unwrap_or(255);
        let is_dark = 3 * channel(1) + 6 * channel(3) + channel(5) < 1280;
        [
            fill,
            self.stroke.as_deref().unwrap_or(stroke),
            self.ink.as_deref().unwrap_or(if is_dark { "#ffffff" } else { INK }),
        ]
    }

    pub fn corner(&self) -> Point {
        (self.centre.0 - self.size.0 / 2.0, self.centre.1 - self.size.1 / 2.0)
    }
}
