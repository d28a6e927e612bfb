pub const PAGE_BYTES: usize = 20_000;

/// At least one page. Joined, they are the text.
pub fn split(mut text: &str) -> Vec<&str> {
    let mut pages = Vec::new();
    while text.len() > PAGE_BYTES {
        let most = &text[..text.floor_char_boundary(PAGE_BYTES)];
        // A very long line, such as minified JSON, is cut rather than left to make a tiny page before it.
        let line_end = most.rfind('\n').filter(|&at| at >= PAGE_BYTES / 2);
        let (page, rest) = text.split_at(line_end.map_or(most.len(), |at| at + 1));
        pages.push(page);
        text = rest;
    }
    pages.push(text);
    pages
}
