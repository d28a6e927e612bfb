//! The files that a rule is for.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use emendo_locale::tr;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::Result;

const MAX_PATTERNS: usize = 100;
const MAX_KEPT: usize = 256;

#[derive(Clone)]
pub struct Globs {
    pub patterns: Vec<String>,
    matcher: Arc<Gitignore>,
}

impl Globs {
    /// Each text holds patterns as in `.gitignore`, with commas between them. `None` if there are none.
    pub(crate) fn new(texts: &[String]) -> Result<Option<Globs>> {
        let patterns: Vec<String> = texts.iter().flat_map(|text| split(text)).collect();
        if patterns.len() > MAX_PATTERNS {
            return Err(tr!("it has over {MAX_PATTERNS} globs", "它的通配模式超过 {MAX_PATTERNS} 个"));
        }
        if patterns.is_empty() {
            return Ok(None);
        }
        Ok(Some(Globs { matcher: compiled(&patterns)?, patterns }))
    }

    pub(crate) fn cover(&self, relative: &Path) -> bool {
        self.matcher.matched_path_or_any_parents(relative, false).is_ignore()
    }
}

/// Rules are read for each turn, and compiling their globs costs more than reading them.
fn compiled(patterns: &[String]) -> Result<Arc<Gitignore>> {
    static KEPT: Mutex<BTreeMap<Vec<String>, Arc<Gitignore>>> = Mutex::new(BTreeMap::new());
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = kept.get(patterns) {
        return Ok(known.clone());
    }
    let mut builder = GitignoreBuilder::new("");
    builder.case_insensitive(true).map_err(|error| error.to_string())?;
    for pattern in patterns {
        builder
            .add_line(None, pattern)
            .map_err(|_| tr!("{pattern} is not a valid glob", "{pattern} 不是有效的通配模式"))?;
    }
    let matcher = Arc::new(builder.build().map_err(|error| error.to_string())?);
    if kept.len() == MAX_KEPT {
        kept.pop_first();
    }
    kept.insert(patterns.to_vec(), matcher.clone());
    Ok(matcher)
}

fn split(text: &str) -> Vec<String> {
    // A list with bare stars is no YAML, and so comes as text.
    let text = text.trim().strip_prefix('[').and_then(|text| text.strip_suffix(']')).unwrap_or(text);
    let mut braces = 0;
    let parts = text.split(|c| {
        braces += i32::from(c == '{') - i32::from(c == '}');
        braces <= 0 && ",，、\n".contains(c)
    });
    let clean = |part: &str| {
        let pattern = part.trim().trim_matches(['"', '\'']).replace(", ", ",").replace('\\', "/");
        pattern.strip_prefix("./").map(|rest| format!("/{rest}")).unwrap_or(pattern)
    };
    parts.map(clean).filter(|pattern| !pattern.is_empty()).collect()
}
