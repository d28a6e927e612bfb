//! Pages as pictures or as a PDF, by Chromium. A page runs no script and loads nothing that is not inside it.

use std::io::Cursor;

use emendo_process::Outside;
use image::ImageFormat;
use serde::{Deserialize, Serialize};

use crate::scratch::{Scratch, is_sealed};
use crate::{Result, compute, refuse, xml};

/// Frames inherit it.
pub(crate) const POLICY: &str = "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; \
    img-src data:; font-src data:; style-src 'unsafe-inline' data:\">";
const FLAGS: [&str; 12] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--disable-extensions",
    "--disable-component-update",
    "--disable-background-networking",
    "--no-first-run",
    // The policy does not govern hints such as `preconnect`.
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    // Or it asks the user for their keychain.
    "--password-store=basic",
    "--use-mock-keychain",
];
/// In pixels of the result.
const MAX_SIDE: f64 = 8000.0;
/// The window's size includes bars that are not drawn.
const WINDOW_BARS: u32 = 200;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Frame {
    pub html: String,
    pub width: u32,
    pub height: u32,
}

/// A PNG of each frame, `scale` times its size if that is within the limit.
pub(crate) async fn pictures(mut frames: &[Frame], scale: f64) -> Result<Vec<Vec<u8>>> {
    let mut pictures = Vec::new();
    while !frames.is_empty() {
        let mut height = 0;
        let fits = |frame: &&Frame| {
            height += frame.height;
            f64::from(height.max(frame.width)) * scale <= MAX_SIDE
        };
        let (batch, rest) = frames.split_at(frames.iter().take_while(fits).count().max(1));
        pictures.extend(screenshots(batch, scale).await?);
        frames = rest;
    }
    Ok(pictures)
}

async fn screenshots(frames: &[Frame], scale: f64) -> Result<Vec<Vec<u8>>> {
    let sizes: Vec<_> = frames.iter().map(|frame| (frame.width, frame.height)).collect();
    let (width, height) = sizes.iter().fold((0, 0), |(width, height), size| (size.0.max(width), height + size.1));
    let scale = scale.min(MAX_SIDE / f64::from(width.max(height)));
    if scale < 0.5 {
        refuse!("At {width} by {height} pixels it is too large for a PNG. Split it up, or write an SVG.");
    }
    let size = format!("--window-size={},{}", width + WINDOW_BARS, height + WINDOW_BARS);
    let flags = [&size, &format!("--force-device-scale-factor={scale}"), "--hide-scrollbars", "--disable-lcd-text"];
    let shot = open(frames, "", &flags, "--screenshot", "out.png").await?;
    compute(move || {
        let (all, mut top) = (image::load_from_memory(&shot)?, 0);
        let scaled = |length: u32| (f64::from(length) * scale) as u32;
        let cut = |(width, height)| {
            let mut png = Cursor::new(Vec::new());
            all.crop_imm(0, scaled(top), scaled(width), scaled(height)).write_to(&mut png, ImageFormat::Png)?;
            top += height;
            Ok(png.into_inner())
        };
        sizes.into_iter().map(cut).collect()
    })
    .await
}

/// A page for each frame. All are of one size.
pub(crate) async fn pdf(frames: &[Frame], title: &str) -> Result<Vec<u8>> {
    let Frame { width, height, .. } = frames.first().ok_or("There is no page.")?;
    let head =
        format!("<title>{}</title><style>@page{{size:{width}px {height}px;margin:0}}</style>", xml::escape(title));
    open(frames, &head, &["--no-pdf-header-footer"], "--print-to-pdf", "out.pdf").await
}

async fn open(frames: &[Frame], head: &str, flags: &[&str], action: &str, result: &str) -> Result<Vec<u8>> {
    let mut page = format!(
        "<!doctype html><meta charset=utf-8>{POLICY}{head}\
        <style>body{{margin:0}}iframe{{display:block;border:0;break-inside:avoid}}</style>"
    );
    for Frame { html, width, height } in frames {
        // The sandbox stops scripts and redirects. With the same origin, a frame is drawn along with its page.
        let html = xml::escape(html);
        page += &format!(
            "<iframe sandbox=allow-same-origin scrolling=no width={width} height={height} srcdoc=\"{html}\"></iframe>"
        );
    }
    let scratch = Scratch::new()?;
    scratch.write("page.html", page)?;
    let address = url::Url::from_file_path(scratch.path("page.html")).map_err(|()| "There is no temporary folder.")?;
    let profile = format!("--user-data-dir={}", scratch.path("profile").display());
    let action = format!("{action}={}", scratch.path(result).display());
    let mut arguments = [&FLAGS[..], flags, &[&*profile, &*action, address.as_str()]].concat();
    // Chromium's own sandbox starts neither inside Emendo's nor as root, which containers run as.
    let is_root = cfg_select! {
        target_os = "linux" => std::os::unix::fs::MetadataExt::uid(&scratch.path("page.html").metadata()?) == 0,
        _ => false,
    };
    if is_root || is_sealed(&Outside::CHROMIUM) {
        arguments.extend(["--no-sandbox", "--disable-dev-shm-usage"]);
    }
    scratch.run(&Outside::CHROMIUM, &arguments).await?;
    scratch.read(result)
}
