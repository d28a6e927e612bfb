//! Pictures as people attach them.

use std::io::Cursor;

use base64::Engine;
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, ImageEncoder, ImageFormat, Rgb, RgbImage, RgbaImage};

use crate::Image;

fn encoded(picture: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    picture.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn prepared(bytes: &[u8]) -> RgbImage {
    let image = Image::prepare(bytes).unwrap();
    let bytes = base64::engine::general_purpose::STANDARD.decode(&image.data).unwrap();
    assert!(!bytes.windows(4).any(|window| window == b"Exif"));
    let format = ImageFormat::from_mime_type(&image.media_type)
        .filter(|format| [ImageFormat::Png, ImageFormat::Jpeg].contains(format));
    image::load_from_memory_with_format(&bytes, format.unwrap()).unwrap().into_rgb8()
}

#[test]
fn every_format_is_scaled_down_and_never_up() {
    for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Gif, ImageFormat::WebP] {
        for (size, scaled) in [((3, 2), (3, 2)), ((3136, 8), (1568, 4)), ((1, 6272), (1, 1568))] {
            let picture = prepared(&encoded(RgbImage::from_pixel(size.0, size.1, Rgb([255, 0, 0])), format));
            assert_eq!(picture.dimensions(), scaled, "{format:?}");
            assert!(matches!(picture.get_pixel(0, 0), Rgb([240..=255, 0..=15, 0..=15])), "{format:?}");
        }
    }
}

#[test]
fn what_is_transparent_becomes_white() {
    let picture = RgbaImage::from_raw(2, 1, vec![0, 0, 0, 0, 0, 0, 0, 255]).unwrap();
    assert_eq!(prepared(&encoded(picture, ImageFormat::Png)).into_raw(), [255, 255, 255, 0, 0, 0]);
}

#[test]
fn a_photograph_is_turned_upright() {
    let (left_is_white, mut bytes) =
        (RgbImage::from_fn(32, 16, |x, _| Rgb([if x < 16 { 255 } else { 0 }; 3])), Vec::new());
    let mut encoder = JpegEncoder::new(&mut bytes);
    // One entry: orientation 6, a quarter turn clockwise.
    encoder.set_exif_metadata(b"MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0".into()).unwrap();
    left_is_white.write_with_encoder(encoder).unwrap();
    let picture = prepared(&bytes);
    assert_eq!(picture.dimensions(), (16, 32));
    assert!(picture.get_pixel(8, 4)[0] > 200 && picture.get_pixel(8, 28)[0] < 50);
}

#[test]
fn what_is_no_usable_image_is_refused_with_the_reason() {
    let png = encoded(RgbImage::new(9, 9), ImageFormat::Png);
    let mut vast = encoded(RgbImage::new(1, 1), ImageFormat::Gif);
    vast[6..10].fill(0xff);
    for (bytes, words) in [
        (&b""[..], "not a PNG"),
        (b"BM\0\0\0\0", "not a PNG"),
        (&png[..png.len() / 2], "cannot be read"),
        (&vast, "65535 × 65535 pixels"),
        (&vec![0; Image::MAX_BYTES + 1], "over 32 MiB"),
    ] {
        let error = Image::prepare(bytes).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}
