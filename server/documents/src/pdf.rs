//! PDF, page by page.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use lopdf::{Dictionary, Document, Object};
use pdf_inspector::extractor::{extract_text_with_positions_mem_pages, group_into_lines_preserving_all_text};
use pdf_inspector::types::ItemType;
use pdf_inspector::{
    OCR_REASON_SCANNED, OCR_REASON_SUSPECTED_GARBLED_TEXT, PdfError, TextItem, extract_pages_markdown_mem,
};

use crate::markdown::plain;
use crate::ocr::{Ocr, poppler_pages};
use crate::programs::Programs;
use crate::{Result, damaged, locked};

/// In one conversion. Each takes seconds.
const MAX_SCANNED_PAGES: usize = 10;
/// Less text than this over a picture may be only a stamp or a page's header.
const ENOUGH_CHARACTERS: usize = 200;
const UNREAD: &str = ": a scan. Read this page by its number to get its text";

/// `pages`, if the conversion that gave `text` had no time for one of them. Else none.
pub fn unread_pages(text: &str, mut pages: Vec<u32>) -> Vec<u32> {
    let number = |line: &str| line.strip_prefix("[Page ")?.strip_suffix(']')?.strip_suffix(UNREAD)?.parse().ok();
    let unread: HashSet<u32> = text.lines().filter_map(number).collect();
    if !pages.iter().any(|page| unread.contains(page)) {
        pages.clear();
    }
    pages
}

pub fn markdown(path: &Path, bytes: &[u8], wanted: &[u32], programs: Programs) -> Result<String> {
    let found = extract_pages_markdown_mem(bytes, None).map_err(|error| match error {
        PdfError::Encrypted => locked(),
        error => damaged(error),
    })?;
    if found.pages.is_empty() {
        return Err(damaged("no pages"));
    }
    let is_garbled = |reasons: &[String]| reasons.iter().any(|reason| reason == OCR_REASON_SUSPECTED_GARBLED_TEXT);
    let mut doubtful: HashSet<u32> = found.pages_needing_ocr.iter().copied().collect();
    let mut layers = text_layers(bytes);
    for page in found.ocr_reasons_by_page.iter().filter(|page| is_garbled(&page.reasons)) {
        if !layers.get(&page.page).is_some_and(|layer| is_table_of_contents(layer)) {
            doubtful.remove(&page.page);
        }
    }
    for (number, page) in (1..).zip(&found.pages).filter(|(number, _)| !doubtful.contains(number)) {
        let mended = layers.remove(&number).and_then(|layer| with_lone_numbers(&page.markdown, layer, number));
        layers.extend(mended.map(|text| (number, text)));
    }
    let mut mended = HashSet::new();
    let decoded = if has_hard_fonts(bytes) { poppler_pages(path, programs) } else { Ok(Vec::new()) };
    for ((number, page), other) in (1..).zip(&found.pages).zip(decoded.iter().flatten()) {
        if 9 * han(other) > 10 * han(layers.get(&number).unwrap_or(&page.markdown)) {
            layers.insert(number, plain(other));
            mended.extend((page.ocr_reason.as_deref() != Some(OCR_REASON_SCANNED)).then_some(number));
        }
    }
    let lacks_text = |page: &u32| {
        !mended.contains(page) && layers.get(page).is_none_or(|layer| layer.chars().count() < ENOUGH_CHARACTERS)
    };
    let scanned: Vec<u32> = found.pages_needing_ocr.iter().copied().filter(lacks_text).collect();
    let chosen = scanned.iter().copied().filter(|page| wanted.is_empty() || wanted.contains(page));
    let chosen: Vec<u32> = chosen.take(MAX_SCANNED_PAGES).collect();
    let recognised =
        if chosen.is_empty() { Ok(HashMap::new()) } else { Ocr::find(programs).map(|ocr| ocr.read(path, &chosen)) };

    let mut text = String::new();
    for (number, page) in (1..).zip(found.pages) {
        let own = layers.remove(&number).unwrap_or(page.markdown);
        let (note, body) = match recognised.as_ref().map(|pages| pages.get(&number)) {
            _ if !scanned.contains(&number) => (String::new(), own),
            Ok(Some(Ok(seen))) if 2 * letters(seen) > 3 * letters(&own) => (": read by OCR".into(), plain(seen)),
            Ok(Some(Ok(_))) => (String::new(), own),
            Ok(None) => (UNREAD.into(), own),
            Ok(Some(Err(why))) | Err(why) if chosen.first() == Some(&number) => {
                (format!(": a picture, or in a font that cannot be decoded. {why}"), own)
            }
            _ => (": not read".into(), own),
        };
        text += &format!("[Page {number}{note}]\n\n{}\n\n", body.trim());
    }
    text.extend(decoded.err().map(|why| format!("[Text in some of its fonts may be missing. {why}]")));
    Ok(text)
}

/// pdf-inspector cannot decode the predefined encodings, such as UniGB-UCS2-H, that many Chinese PDFs have.
fn has_hard_fonts(bytes: &[u8]) -> bool {
    let Ok(document) = Document::load_mem(bytes) else { return true };
    let is_hard = |font: &Dictionary| {
        let name = |key: &[u8]| font.get_deref(key, &document).and_then(Object::as_name).unwrap_or_default();
        name(b"Subtype") == b"Type0" && !(name(b"Encoding").starts_with(b"Identity") && font.has(b"ToUnicode"))
    };
    document.objects.values().filter_map(|object| object.as_dict().ok()).any(is_hard)
}

/// pdf-inspector takes one for garbage if there are spaces between its dots, as TeX sets them.
fn is_table_of_contents(layer: &str) -> bool {
    let words = layer.chars().filter(|c| !c.is_whitespace() && *c != '.').count();
    layer.replace(' ', "").contains("........") && 5 * letters(layer) > 4 * words
}

/// With kana and hangul.
fn han(text: &str) -> usize {
    text.chars().filter(|c| matches!(c, '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}')).count()
}

fn letters(text: &str) -> usize {
    text.chars().filter(|c| c.is_alphanumeric()).count()
}

/// pdf-inspector drops any number that stands alone, as a page's number does. `None` if it has lost no other.
fn with_lone_numbers(markdown: &str, layer: String, page: u32) -> Option<String> {
    let kept: HashSet<&str> = markdown.split(|c: char| !c.is_ascii_digit()).collect();
    let is_lost =
        |line: &&str| !line.is_empty() && line.bytes().all(|byte| byte.is_ascii_digit()) && !kept.contains(line);
    let mut lines = layer.lines().map(str::trim);
    let [first, last] =
        [lines.next(), lines.next_back()].map(|line| line.filter(is_lost).filter(|line| **line != page.to_string()));
    if lines.any(|line| is_lost(&line)) {
        return Some(layer);
    }
    first.or(last).map(|_| [first.unwrap_or_default(), markdown.trim(), last.unwrap_or_default()].join("\n\n"))
}

/// Each page's lines. Those that are mostly a picture, such as a scan that has had OCR, have no other text.
fn text_layers(bytes: &[u8]) -> HashMap<u32, String> {
    let mut items: Vec<TextItem> = extract_text_with_positions_mem_pages(bytes, None).unwrap_or_default();
    items.retain(|item| matches!(item.item_type, ItemType::Text | ItemType::FormField));
    let mut layers = HashMap::<u32, String>::new();
    for line in group_into_lines_preserving_all_text(items) {
        layers.entry(line.page).or_default().extend([&plain(&line.text()), "\n"]);
    }
    layers
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_pages_own_number_is_left_out() {
        let mended = |layer: &str| with_lone_numbers("## Port\n\n## Notes\n", layer.into(), 3);
        assert_eq!(mended("Port\nNotes\n3\n"), None);
        assert_eq!(mended("Port\n8080\nNotes\n").unwrap(), "Port\n8080\nNotes\n");
        assert_eq!(mended("Port\nNotes\n30\n").unwrap().trim(), "## Port\n\n## Notes\n\n30");
    }
}
