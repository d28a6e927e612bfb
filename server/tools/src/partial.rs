//! Reads a call's arguments while they stream, looking at each character once. Only for showing them.

/// The top-level strings of a JSON object, as far as they have arrived.
#[derive(Default)]
pub struct PartialArguments {
    fields: Vec<Field>,
    depth: usize,
    /// Where the string that is being read goes, if one is.
    reading: Option<Target>,
    key: String,
    expects_value: bool,
    /// What has followed a backslash so far.
    escape: Option<String>,
    high_surrogate: Option<u16>,
}

struct Field {
    name: String,
    text: String,
    complete: bool,
}

#[derive(Clone, Copy)]
enum Target {
    Key,
    Value,
    Nested,
}

impl PartialArguments {
    pub fn feed(&mut self, fragment: &str) {
        for character in fragment.chars() {
            match self.reading {
                Some(target) => self.read_string(target, character),
                None => self.read_structure(character),
            }
        }
    }

    /// A string that may still be growing.
    pub fn so_far(&self, name: &str) -> Option<&str> {
        self.field(name).map(|field| field.text.as_str())
    }

    pub fn complete(&self, name: &str) -> Option<&str> {
        self.field(name).filter(|field| field.complete).map(|field| field.text.as_str())
    }

    /// Rises whenever a string begins or ends.
    pub fn progress(&self) -> usize {
        2 * self.fields.len() + usize::from(self.fields.last().is_some_and(|field| field.complete))
    }

    fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    fn read_structure(&mut self, character: char) {
        match character {
            '{' | '[' => self.depth += 1,
            '}' | ']' => self.depth = self.depth.saturating_sub(1),
            ':' | ',' if self.depth == 1 => self.expects_value = character == ':',
            '"' if self.depth != 1 => self.reading = Some(Target::Nested),
            '"' if self.expects_value => {
                self.fields.push(Field { name: std::mem::take(&mut self.key), text: String::new(), complete: false });
                self.reading = Some(Target::Value);
            }
            '"' => {
                self.key.clear();
                self.reading = Some(Target::Key);
            }
            _ => {}
        }
    }

    fn read_string(&mut self, target: Target, character: char) {
        let decoded = match (&mut self.escape, character) {
            (Some(escape), _) => {
                escape.push(character);
                if escape.starts_with('u') && escape.len() < 5 {
                    return;
                }
                self.escape.take().and_then(|escape| self.unescape(&escape))
            }
            (None, '\\') => return self.escape = Some(String::new()),
            (None, '"') => {
                self.reading = None;
                None
            }
            (None, _) => Some(character),
        };
        match (target, self.fields.last_mut()) {
            (Target::Key, _) => self.key.extend(decoded),
            (Target::Value, Some(field)) => {
                field.text.extend(decoded);
                field.complete = self.reading.is_none();
            }
            _ => {}
        }
    }

    fn unescape(&mut self, escape: &str) -> Option<char> {
        let Some(digits) = escape.strip_prefix('u') else {
            let known = [("n", '\n'), ("t", '\t'), ("r", '\r'), ("b", '\u{8}'), ("f", '\u{c}')];
            return known.iter().find(|known| known.0 == escape).map(|known| known.1).or(escape.chars().next());
        };
        let unit = u16::from_str_radix(digits, 16).ok()?;
        if (0xd800..0xdc00).contains(&unit) {
            self.high_surrogate = Some(unit);
            return None;
        }
        char::decode_utf16(self.high_surrogate.take().into_iter().chain([unit])).last()?.ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_prefix_of_the_json_gives_a_prefix_of_the_value() {
        let json = r#"{"all": true, "more": {"new": ["no"]}, "path": "a\\b", "new": "中\n\"\u4e2d\ud83d\ude00\/"}"#;
        let wanted = "中\n\"中😀/";
        let mut arguments = PartialArguments::default();
        for character in json.chars() {
            arguments.feed(character.encode_utf8(&mut [0; 4]));
            assert!(wanted.starts_with(arguments.so_far("new").unwrap_or_default()));
            assert!(arguments.complete("new").is_none_or(|text| text == wanted));
        }
        assert_eq!([arguments.complete("path"), arguments.complete("new")], [Some("a\\b"), Some(wanted)]);
    }

    #[test]
    fn fuzzed_arguments_read_as_a_whole_parser_reads_them() {
        let samples = [
            r#"{"path": "a\\b.py", "all": true, "old": "x\t\"y\"", "new": "中\n\u4e2d\ud83d\ude00\/\b\f\r"}"#,
            r#"{"steps":[{"id":"}","n":-1.5},["]"]],"\u0070":"","more":{"a":{"b":"c"}},"z":null,"content":"{:,"}"#,
        ];
        fuzzer::fuzz(2000, &samples, |json, random| {
            let mut arguments = PartialArguments::default();
            fuzzer::pieces(random, json).into_iter().for_each(|piece| arguments.feed(piece));
            let Ok(serde_json::Value::Object(whole)) = serde_json::from_str(json) else { return };
            for (name, text) in whole.iter().filter_map(|(name, value)| Some((name, value.as_str()?))) {
                // Of a name that comes twice, a whole parser keeps the last.
                let last = arguments.fields.iter().rfind(|field| field.name == *name && field.complete);
                assert_eq!(last.map(|field| &*field.text), Some(text));
            }
        });
    }
}
