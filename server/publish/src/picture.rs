//! A drawing, and the files that show it.

use serde::{Deserialize, Serialize};

use crate::browser::{self, Frame};
use crate::{Result, assets, text, xml};

pub(crate) const INK: &str = "#1f2937";
pub(crate) const FAINT_INK: &str = "#5b6675";
/// Told apart with the common kinds of colour blindness too, as far as twelve can be.
pub(crate) const COLOURS: [&str; 12] = [
    "#2f6db5", "#e8912d", "#2a9d8f", "#c8553d", "#8668b8", "#7fb7e6", "#8c6d46", "#e08bb5", "#6b7785", "#b5b335",
    "#1b3a5f", "#f2c894",
];

#[derive(Clone, Serialize, Deserialize)]
pub struct Picture {
    pub svg: String,
    pub(crate) title: String,
    pub(crate) width: u32,
    pub(crate) height: u32,
}

impl Picture {
    pub(crate) fn new(title: &str, width: f64, height: f64, body: &str) -> Self {
        let (width, height) = (width.ceil() as u32, height.ceil() as u32);
        let svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
            viewBox=\"0 0 {width} {height}\" font-family=\"{}\" role=\"img\" aria-label=\"{}\">\n\
            <rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n{body}</svg>\n",
            text::FONTS,
            xml::escape(title)
        );
        Self { svg, title: title.into(), width, height }
    }

    pub(crate) fn of_svg(svg: String) -> Result<Self> {
        let tree = xml::parse(&svg)?;
        let root = Some(tree.root_element()).filter(|root| root.tag_name().name() == "svg").ok_or("It is no SVG.")?;
        let view = root.attribute("viewBox").unwrap_or_default().split([' ', ',']);
        let view: Vec<f64> = view.filter_map(|number| number.parse().ok()).collect();
        let side = |name: &str| root.attribute(name)?.trim_end_matches("px").parse::<f64>().ok();
        let size = side("width").zip(side("height")).or(view.get(2).copied().zip(view.get(3).copied()));
        let (width, height) = size.unwrap_or((800.0, 600.0));
        let [width, height] = [width, height].map(|side| (side.ceil() as u32).clamp(1, 100_000));
        Ok(Self { svg, title: String::new(), width, height })
    }

    /// One file that needs no network. A mark's value shows when the pointer rests on it.
    pub fn html(&self) -> String {
        format!(
            "<!doctype html>\n<meta charset=\"utf-8\">\n{}\n<meta name=\"viewport\" content=\"width=device-width\">\n\
            <title>{}</title>\n<style>body{{margin:2rem;text-align:center}}svg{{max-width:100%;height:auto}}\
            .mark:hover{{opacity:.7}}</style>\n{}",
            browser::POLICY,
            xml::escape(&self.title),
            self.svg
        )
    }

    /// At twice its size.
    pub async fn png(&self) -> Result<Vec<u8>> {
        Ok(browser::pictures(&[self.frame()], 2.0).await?.remove(0))
    }

    pub(crate) fn frame(&self) -> Frame {
        let (Self { width, height, .. }, source) = (self, assets::data_address("image/svg+xml", self.svg.as_bytes()));
        let html = format!("<body style='margin:0'><img width={width} height={height} src='{source}'>");
        Frame { html, width: *width, height: *height }
    }
}

/// One line of text, with its middle at `y`.
pub(crate) fn label(x: f64, y: f64, size: f64, attributes: &str, text: &str) -> String {
    let (y, text) = (y + 0.35 * size, xml::escape(text));
    format!("<text x=\"{x:.1}\" y=\"{y:.1}\" font-size=\"{size}\" {attributes}>{text}</text>\n")
}
