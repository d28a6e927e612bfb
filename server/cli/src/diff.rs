//! A unified diff for the eye: with line numbers in place of its headers.

use emendo_locale::tr;

use crate::style::{BOLD, DIM, ERROR, GOOD, paint, paint_diff};

/// At most so many lines. The file that is `named` above it is not named again.
pub fn paint_numbered(diff: &str, named: &str, most: usize) -> String {
    if !diff.lines().any(|line| starts_of(line).is_some()) {
        return paint_diff(diff);
    }
    let (mut lines, mut rows, mut starts) = (diff.lines().peekable(), Vec::new(), None);
    // Empty lines of context say nothing at the edge of a hunk.
    let (mut blanks, mut is_at_edge, mut follows_hunk) = (Vec::new(), true, false);
    while let Some(line) = lines.next() {
        let is_twin = |name: &&str| lines.next_if(|next| next.strip_prefix("+++ ") == Some(name)).is_some();
        if let Some(name) = line.strip_prefix("--- ").filter(is_twin) {
            rows.extend((name != named || !rows.is_empty()).then(|| format!("  {}", paint(BOLD, name))));
            (starts, follows_hunk) = (None, false);
        } else if let Some(new_starts) = starts_of(line) {
            rows.extend(follows_hunk.then(|| paint(DIM, "    ⋮")));
            (starts, blanks, is_at_edge, follows_hunk) = (Some(new_starts), Vec::new(), true, true);
        } else {
            let (style, number) = match (&mut starts, line.bytes().next()) {
                (Some([old, _]), Some(b'-')) => (ERROR, Some(std::mem::replace(old, *old + 1))),
                (Some([_, new]), Some(b'+')) => (GOOD, Some(std::mem::replace(new, *new + 1))),
                (Some([old, new]), Some(b' ')) => {
                    *old += 1;
                    (DIM, Some(std::mem::replace(new, *new + 1)))
                }
                _ => (DIM, None),
            };
            let number = number.map(|number| number.to_string()).unwrap_or_default();
            let row = paint(DIM, &format!("{number:>5} ")) + &paint(style, line);
            if line.trim().is_empty() {
                blanks.extend((!is_at_edge).then_some(row));
            } else {
                rows.extend(blanks.drain(..).chain([row]));
                is_at_edge = false;
            }
        }
    }
    let more = rows.len().saturating_sub(most);
    rows.truncate(most);
    rows.extend((more > 0).then(|| paint(DIM, &tr!("    ⋮ lines left out: {more}", "    ⋮ 另有 {more} 行未显示"))));
    rows.into_iter().map(|row| row + "\n").collect()
}

/// The first old and new line, from `@@ -1,2 +3,4 @@`.
fn starts_of(header: &str) -> Option<[u64; 2]> {
    let (old, new) = header.strip_prefix("@@ -")?.split_once(" +")?;
    let start = |range: &str| range.split([',', ' ']).next()?.parse::<u32>().ok().map(u64::from);
    Some([start(old)?, start(new)?])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_line_has_the_number_of_its_side() {
        let diff = "--- a\n+++ a\n@@ -2,4 +2,5 @@\n \n x\n--- y\n+z\n+\n \n@@ -9 +10 @@\n-p\n+q\n";
        let shown = |named, most| anstream::adapter::strip_str(&paint_numbered(diff, named, most)).to_string();
        assert_eq!(shown("a", 9), "    3  x\n    4 --- y\n    4 +z\n    5 +\n    ⋮\n    9 -p\n   10 +q\n");
        assert!(shown("b", 2).starts_with("  a\n    3  x\n    ⋮ "));
    }

    #[test]
    fn fuzzed_diffs_never_clear_the_screen() {
        let sample = "--- a.py\n+++ a.py\n@@ -1,3 +1,3 @@\n one\n\n-two\n+二\n\\ No newline at end of file\n@@ -90 +91,0 @@\n-x\n";
        fuzzer::fuzz(500, &[sample], |diff, random| {
            assert!(!paint_numbered(diff, "a.py", random.usize(1..30)).contains("\x1b[2J"));
        });
    }
}
