//! A Markdown file with YAML front matter.

use emendo_locale::{one_line, tr};
use yaml_rust2::scanner::{Scanner, TokenType};
use yaml_rust2::{Yaml, YamlLoader};

use crate::Result;

const MAX_FRONT_BYTES: usize = 16 << 10;
const MAX_DEPTH: usize = 32;

#[derive(Debug, Default, PartialEq)]
pub struct Document {
    /// Each name is in lower case. One with no value is left out.
    pub fields: Vec<(String, Yaml)>,
    pub has_front: bool,
    pub body: String,
}

impl Document {
    /// For a kind of file that has no front matter.
    pub fn plain(text: &str) -> Document {
        let body = text.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n").replace('\r', "\n");
        Document { body, ..Document::default() }
    }

    pub fn parse(text: &str) -> Result<Document> {
        let whole = Self::plain(text);
        let is_fence = |line: &str| line.trim_end() == "---";
        let Some((_, rest)) = whole.body.split_once('\n').filter(|(first, _)| is_fence(first)) else {
            return Ok(whole);
        };
        let (front, rest) =
            rest.split_at(rest.split_inclusive('\n').take_while(|line| !is_fence(line)).map(str::len).sum());
        let body = rest
            .strip_prefix("---")
            .ok_or_else(|| tr!("its front matter has no closing ---", "其头部缺少结尾的 ---"))?;
        if front.len() > MAX_FRONT_BYTES {
            return Err(tr!("its front matter is over {} KiB", "其头部超过了 {} KiB", MAX_FRONT_BYTES >> 10));
        }
        // Text pasted from a page, or typed in Chinese, has spaces that YAML does not know.
        let front = &front.replace(['\u{a0}', '\u{3000}'], " ");
        let fields = match load(front).or_else(|_| load(&front.lines().map(quoted).collect::<Vec<_>>().join("\n")))? {
            Yaml::Hash(fields) => fields.into_iter().filter(|(_, value)| !value.is_null()).collect(),
            Yaml::Null | Yaml::BadValue => Vec::new(),
            _ => {
                return Err(tr!(
                    "its front matter must be lines such as `description: words`, with an ASCII colon and a space",
                    "其头部应为 `description: 说明` 这样的行，冒号须为半角且后跟空格"
                ));
            }
        };
        let fields = fields.into_iter().map(|(name, value)| (scalar(&name).unwrap_or_default().to_lowercase(), value));
        Ok(Document { fields: fields.collect(), has_front: true, body: body.trim().into() })
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Yaml> {
        self.fields.iter().find(|field| field.0.eq_ignore_ascii_case(name)).map(|field| &field.1)
    }

    /// On one line. Empty if there is none.
    pub(crate) fn text(&self, name: &str) -> String {
        let text = match self.get(name) {
            // `argument-hint: [file]` is meant as it is written.
            Some(Yaml::Array(_)) => format!("[{}]", self.list(name).join(", ")),
            value => value.and_then(scalar).unwrap_or_default(),
        };
        one_line(&text)
    }

    pub(crate) fn list(&self, name: &str) -> Vec<String> {
        let items = self.get(name).map(|value| value.as_vec().map_or(std::slice::from_ref(value), Vec::as_slice));
        items.unwrap_or_default().iter().filter_map(scalar).collect()
    }

    pub(crate) fn flag(&self, name: &str) -> Result<Option<bool>> {
        match &*self.text(name).to_lowercase() {
            "" => Ok(None),
            "true" | "yes" => Ok(Some(true)),
            "false" | "no" => Ok(Some(false)),
            _ => Err(tr!("{name} must be true or false", "{name} 应为 true 或 false")),
        }
    }
}

fn scalar(value: &Yaml) -> Option<String> {
    match value {
        Yaml::String(text) | Yaml::Real(text) => Some(text.clone()),
        Yaml::Integer(number) => Some(number.to_string()),
        Yaml::Boolean(truth) => Some(truth.to_string()),
        _ => None,
    }
}

/// The loader copies what an alias names and recurses as deep as the text nests, so both are refused first.
fn load(yaml: &str) -> Result<Yaml> {
    // The opening `---` is the file's first line.
    let invalid = |line: usize| tr!("line {} is not valid YAML", "第 {} 行不是有效的 YAML", line + 1);
    let mut depth = 0_usize;
    for token in Scanner::new(yaml.chars()) {
        use TokenType::*;
        match token.1 {
            BlockSequenceStart | BlockMappingStart | FlowSequenceStart | FlowMappingStart => depth += 1,
            BlockEnd | FlowSequenceEnd | FlowMappingEnd => depth = depth.saturating_sub(1),
            Alias(_) => return Err(invalid(token.0.line())),
            _ => {}
        }
        if depth > MAX_DEPTH {
            return Err(tr!("its front matter nests over {MAX_DEPTH} deep", "其头部嵌套超过 {MAX_DEPTH} 层"));
        }
    }
    let documents = YamlLoader::load_from_str(yaml).map_err(|error| invalid(error.marker().line()))?;
    Ok(documents.into_iter().next().unwrap_or(Yaml::Null))
}

/// Other assistants accept `globs: *.ts` and `description: Use when: x`, which YAML does not.
fn quoted(line: &str) -> String {
    let value = match line.trim_start().strip_prefix("- ") {
        Some(item) => Some(item),
        None => line.split_once(": ").map(|(_, value)| value),
    };
    match value.filter(|_| load(line).is_err()) {
        Some(value) => format!("{}'{}'", &line[..line.len() - value.len()], value.trim().replace('\'', "''")),
        None => line.into(),
    }
}
