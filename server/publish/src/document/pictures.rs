//! Puts a document's pictures and Mermaid blocks in the scratch folder, under names of Emendo's choosing.

use std::io::Cursor;
use std::path::Path;

use image::{ImageFormat, ImageReader};
use serde_json::{Value, json};

use super::Format;
use super::tree::{self, node};
use crate::scratch::Scratch;
use crate::{Assets, Picture, Result, assets, browser, compute, refuse, worker};

const MAX_PICTURES: usize = 300;
/// The room on a page, in pixels.
const ROOM: (f64, f64) = (600.0, 720.0);
/// Brings a diagram's text to about the size of the body's.
const DIAGRAM_SCALE: f64 = 0.9;

enum Source {
    Bytes(String, Vec<u8>),
    Mermaid(String),
}

enum Ready {
    Drawing(Picture, f64),
    Photo { bytes: Vec<u8>, extension: &'static str, size: (u32, u32) },
}

/// Gives notes on what was left out. Afterwards every image's address is a file in `scratch`.
pub(super) async fn prepare(
    tree: &mut Value,
    folder: &Path,
    assets: &Assets,
    format: Format,
    scratch: &Scratch,
) -> Result<Vec<String>> {
    let (mut sources, mut notes) = (Vec::new(), Vec::new());
    tree::walk(tree, &mut |element| match tree::kind(element) {
        "Image" => {
            let address = tree::address(element);
            let local = || assets.get(&assets::local(address, folder)?).cloned();
            let Some(bytes) = assets::embedded(address).or_else(local) else {
                notes.push(assets::left_out(address));
                let words = Some(element["c"][1].clone()).filter(|words| !tree::list(words).is_empty());
                return *element = node("Emph", words.unwrap_or_else(|| json!([tree::text(address)])));
            };
            sources.push(Source::Bytes(address.chars().take(100).collect(), bytes));
            element["c"][2][0] = (sources.len() - 1).into();
        }
        "CodeBlock" if tree::has_class(element, "mermaid") => {
            sources.push(Source::Mermaid(element["c"][1].as_str().unwrap_or_default().into()));
            let mut image = tree::image("");
            image["c"][2][0] = (sources.len() - 1).into();
            *element = node("Para", json!([image]));
        }
        _ => {}
    });
    if sources.len() > MAX_PICTURES {
        refuse!("The document has over {MAX_PICTURES} pictures. Split it up.");
    }
    let mut ready = Vec::new();
    for source in sources {
        ready.push(read(source).await?);
    }
    // Word and PowerPoint show an SVG only beside a PNG of it.
    let frame = |ready: &Ready| if let Ready::Drawing(picture, _) = ready { Some(picture.frame()) } else { None };
    let frames: Vec<_> = ready.iter().filter(|_| format != Format::Pdf).filter_map(frame).collect();
    let (mut pngs, mut files) = (browser::pictures(&frames, 2.5).await?.into_iter(), Vec::new());
    for (index, ready) in ready.into_iter().enumerate() {
        let (bytes, extension, (width, height), scale) = match ready {
            Ready::Photo { bytes, extension, size } => (bytes, extension, size, 1.0),
            Ready::Drawing(Picture { svg, width, height, .. }, scale) => match pngs.next() {
                Some(png) => (png, "png", (width, height), scale),
                None => (svg.into_bytes(), "svg", (width, height), scale),
            },
        };
        let (name, width) = (format!("picture{index}.{extension}"), f64::from(width));
        scratch.write(&name, bytes)?;
        files.push((name, width * scale.min(ROOM.0 / width).min(ROOM.1 / f64::from(height))));
    }
    tree::each(tree, "Image", &mut |image| {
        let (name, width) = &files[image["c"][2][0].as_u64().expect("numbered above") as usize];
        image["c"][2][0] = name.as_str().into();
        if tree::list(&image["c"][0][2]).is_empty() {
            image["c"][0][2] = json!([["width", format!("{:.3}in", width / 96.0)]]);
        }
    });
    if let Some(blocks) = tree["blocks"].as_array_mut().filter(|_| format != Format::Pptx) {
        // A figure is centred.
        for block in blocks.iter_mut().filter(|block| is_lone_picture(block)) {
            *block = node("Figure", json!([["", [], []], [null, []], [node("Plain", block["c"].take())]]));
        }
    }
    Ok(notes)
}

pub(super) fn is_lone_picture(block: &Value) -> bool {
    matches!((tree::kind(block), tree::list(&block["c"])), ("Para" | "Plain", [only]) if tree::kind(only) == "Image")
}

async fn read(source: Source) -> Result<Ready> {
    match source {
        Source::Mermaid(text) => {
            let diagram =
                worker::diagram(&text).await.map_err(|error| format!("A mermaid block cannot be drawn. {error}"))?;
            Ok(Ready::Drawing(diagram.picture, DIAGRAM_SCALE))
        }
        Source::Bytes(name, bytes) => compute(|| decode(bytes))
            .await
            .map_err(|error| format!("{name} is not a sound PNG, JPEG, GIF, WebP or SVG picture. {error}").into()),
    }
}

fn decode(bytes: Vec<u8>) -> Result<Ready> {
    let extension = match image::guess_format(&bytes) {
        Ok(ImageFormat::Png) => "png",
        Ok(ImageFormat::Jpeg) => "jpg",
        Ok(ImageFormat::Gif) => "gif",
        Ok(_) => {
            let mut png = Cursor::new(Vec::new());
            image::load_from_memory(&bytes)?.write_to(&mut png, ImageFormat::Png)?;
            return decode(png.into_inner());
        }
        Err(_) => return Ok(Ready::Drawing(Picture::of_svg(String::from_utf8_lossy(&bytes).into_owned())?, 1.0)),
    };
    let size = ImageReader::new(Cursor::new(&bytes)).with_guessed_format()?.into_dimensions()?;
    Ok(Ready::Photo { bytes, extension, size })
}
