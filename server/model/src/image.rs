//! Any picture, as one that every server takes.

use std::io::Cursor;

use base64::Engine;
use emendo_locale::tr;
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::imageops::FilterType;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Rgb, RgbImage};

use crate::{ErrorKind, Image, ModelError};

const MOST_PIXELS: u64 = 64_000_000;
/// Models gain nothing from more, and charge for it.
const LONGEST_SIDE: u32 = 1568;
/// PNG keeps text sharp. A larger one is a photograph, and is sent as JPEG.
const LARGEST_PNG: usize = 1 << 20;
const JPEG_QUALITY: u8 = 85;

impl Image {
    /// The largest file that [`Image::prepare`] takes.
    pub const MAX_BYTES: usize = 32 << 20;

    /// Turns a PNG, JPEG, GIF or WebP upright, scales it down and drops its metadata. Blocks while it works.
    pub fn prepare(bytes: &[u8]) -> Result<Image, ModelError> {
        let smaller = || tr!("Crop it or scale it down.", "请裁剪或缩小后重试。");
        if bytes.len() > Image::MAX_BYTES {
            return Err(refused(
                tr!("The image is over {} MiB.", "图片超过了 {} MiB。", Image::MAX_BYTES >> 20),
                smaller(),
            ));
        }
        let format = image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled).ok_or_else(|| {
            let cause =
                tr!("The file is not a PNG, JPEG, GIF or WebP image.", "该文件不是 PNG、JPEG、GIF 或 WebP 图片。");
            refused(cause, tr!("Save it in one of these formats.", "请另存为其中一种格式。"))
        })?;
        let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(damaged)?;
        let (width, height) = decoder.dimensions();
        if u64::from(width) * u64::from(height) > MOST_PIXELS {
            let most = MOST_PIXELS / 1_000_000;
            let cause = tr!(
                "The image has {width} × {height} pixels, which is over {most} million.",
                "图片有 {width} × {height} 像素，超过了 {most} 百万像素。"
            );
            return Err(refused(cause, smaller()));
        }
        let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
        let mut picture = scaled(DynamicImage::from_decoder(decoder).map_err(damaged)?);
        picture.apply_orientation(orientation);
        let (picture, mut encoded) = (on_white(picture), Vec::new());
        if format != ImageFormat::Jpeg {
            picture.write_with_encoder(PngEncoder::new(&mut encoded)).map_err(damaged)?;
        }
        let is_png = (1..=LARGEST_PNG).contains(&encoded.len());
        if !is_png {
            encoded.clear();
            picture.write_with_encoder(JpegEncoder::new_with_quality(&mut encoded, JPEG_QUALITY)).map_err(damaged)?;
        }
        let media_type = if is_png { "image/png" } else { "image/jpeg" };
        Ok(Image { media_type: media_type.into(), data: base64::engine::general_purpose::STANDARD.encode(encoded) })
    }
}

fn scaled(picture: DynamicImage) -> DynamicImage {
    match picture.width().max(picture.height()).div_ceil(LONGEST_SIDE) {
        0 | 1 => picture,
        2 => picture.resize(LONGEST_SIDE, LONGEST_SIDE, FilterType::Triangle),
        // From this far, plain averaging is as sharp, and needs no large buffer.
        _ => picture.thumbnail(LONGEST_SIDE, LONGEST_SIDE),
    }
}

/// Some servers drop transparency, which leaves black text on black.
fn on_white(picture: DynamicImage) -> RgbImage {
    if !picture.color().has_alpha() {
        return picture.into_rgb8();
    }
    let picture = picture.into_rgba8();
    RgbImage::from_fn(picture.width(), picture.height(), |x, y| {
        let [red, green, blue, alpha] = picture.get_pixel(x, y).0;
        Rgb([red, green, blue].map(|level| 255 - (u16::from(255 - level) * u16::from(alpha) / 255) as u8))
    })
}

fn damaged(error: ImageError) -> ModelError {
    refused(
        tr!("The image cannot be read: {error}.", "无法读取图片：{error}。"),
        tr!("Save it again.", "请重新保存后再试。"),
    )
}

fn refused(cause: String, remedy: String) -> ModelError {
    ModelError::new(ErrorKind::Rejected, cause, remedy)
}
