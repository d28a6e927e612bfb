//! The shapes of nodes.

use std::f64::consts::PI;

use serde::{Deserialize, Serialize};

use super::flowchart::Point;

/// Half the height of a cylinder's lid.
pub(super) const LID: f64 = 7.0;
const SLANT: f64 = 14.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum Shape {
    #[default]
    Box,
    Rounded,
    Stadium,
    Subroutine,
    Cylinder,
    Circle,
    Diamond,
    Hexagon,
    LeanRight,
    LeanLeft,
    Trapezoid,
    Funnel,
    Flag,
    Group,
}

/// As Mermaid writes each: its name, and its brackets. Longer brackets come first.
pub(super) const NOTATION: [(Shape, &str, &str, &str); 14] = [
    (Shape::Circle, "dbl-circ", "(((", ")))"),
    (Shape::Circle, "circle", "((", "))"),
    (Shape::Stadium, "stadium", "([", "])"),
    (Shape::Subroutine, "subroutine", "[[", "]]"),
    (Shape::Cylinder, "database", "[(", ")]"),
    (Shape::Hexagon, "hexagon", "{{", "}}"),
    (Shape::LeanRight, "lean-r", "[/", "/]"),
    (Shape::Trapezoid, "trapezoid", "[/", "\\]"),
    (Shape::LeanLeft, "lean-l", "[\\", "\\]"),
    (Shape::Funnel, "inv-trapezoid", "[\\", "/]"),
    (Shape::Rounded, "rounded", "(", ")"),
    (Shape::Box, "rect", "[", "]"),
    (Shape::Diamond, "diamond", "{", "}"),
    (Shape::Flag, "odd", ">", "]"),
];

impl Shape {
    pub fn named(name: &str) -> Option<Shape> {
        let name = match name {
            "box" | "rectangle" | "process" | "proc" => "rect",
            "decision" | "diam" | "question" => "diamond",
            "cyl" | "cylinder" | "db" => "database",
            "terminal" | "pill" | "start" | "end" | "stop" => "stadium",
            "circ" | "ellipse" => "circle",
            "hex" | "prepare" => "hexagon",
            "in-out" | "lean-right" | "parallelogram" => "lean-r",
            "subproc" | "subprocess" | "fr-rect" => "subroutine",
            name => name,
        };
        NOTATION.iter().find(|notation| notation.1 == name).map(|notation| notation.0)
    }

    /// The size that holds text of this size.
    pub fn around(self, (width, height): Point) -> Point {
        let (boxed, tall) = ((width + 32.0).max(64.0), height + 22.0);
        match self {
            Self::Box | Self::Rounded | Self::Group => (boxed, tall),
            Self::Circle => (width.hypot(height) + 18.0, width.hypot(height) + 18.0),
            Self::Diamond => (width * 1.5 + 36.0, height * 3.0 + 8.0),
            Self::Cylinder => (boxed, tall + 2.0 * LID),
            _ => (boxed + SLANT, tall),
        }
    }

    /// Of the corners, if it is a rectangle but for them.
    pub fn radius(self, (_, height): Point) -> Option<f64> {
        match self {
            Self::Box | Self::Subroutine => Some(3.0),
            Self::Rounded | Self::Group => Some(10.0),
            Self::Stadium | Self::Circle => Some(height / 2.0),
            _ => None,
        }
    }

    /// Clockwise, from its top left corner.
    pub fn outline(self, (w, h): Point) -> Vec<Point> {
        let s = SLANT;
        match self {
            Self::Diamond => vec![(w / 2.0, 0.0), (w, h / 2.0), (w / 2.0, h), (0.0, h / 2.0)],
            Self::Hexagon => vec![(s, 0.0), (w - s, 0.0), (w, h / 2.0), (w - s, h), (s, h), (0.0, h / 2.0)],
            Self::LeanRight => vec![(s, 0.0), (w, 0.0), (w - s, h), (0.0, h)],
            Self::LeanLeft => vec![(0.0, 0.0), (w - s, 0.0), (w, h), (s, h)],
            Self::Trapezoid => vec![(s, 0.0), (w - s, 0.0), (w, h), (0.0, h)],
            Self::Funnel => vec![(0.0, 0.0), (w, 0.0), (w - s, h), (s, h)],
            Self::Flag => vec![(0.0, 0.0), (w, 0.0), (w, h), (0.0, h), (s, h / 2.0)],
            Self::Cylinder => {
                half((w / 2.0, LID), (w / 2.0, LID), PI).chain(half((w / 2.0, h - LID), (w / 2.0, LID), 0.0)).collect()
            }
            Self::Stadium | Self::Circle => {
                let r = h / 2.0;
                half((w - r, r), (r, r), -PI / 2.0).chain(half((r, r), (r, r), PI / 2.0)).collect()
            }
            Self::Box | Self::Rounded | Self::Subroutine | Self::Group => vec![(0.0, 0.0), (w, 0.0), (w, h), (0.0, h)],
        }
    }

    /// Lines inside the outline.
    pub fn details(self, (w, h): Point) -> Vec<Vec<Point>> {
        match self {
            Self::Cylinder => vec![half((w / 2.0, LID), (w / 2.0, LID), 0.0).collect()],
            Self::Subroutine => [8.0, w - 8.0].map(|x| vec![(x, 0.0), (x, h)]).into(),
            _ => Vec::new(),
        }
    }
}

/// Half an ellipse, clockwise from the angle `start`.
fn half(centre: Point, radii: Point, start: f64) -> impl Iterator<Item = Point> {
    let angles = (0..=16).map(move |step| start + PI * f64::from(step) / 16.0);
    angles.map(move |angle| (centre.0 + radii.0 * angle.cos(), centre.1 + radii.1 * angle.sin()))
}
