//! Generates docs/config.schema.json, and checks that it is current.

use std::borrow::Cow;
use std::path::Path;
use std::{env, fs};

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::Value;

use crate::permissions::{AbsoluteRoot, Host, Pattern};
use crate::settings::{LanguageName, Settings};
use crate::{Amount, BaseUrl, Effort, Level, ModelName, SearchEngine, Wire};

macro_rules! schemas {
    ($($name:ident => $schema:tt,)*) => {$(
        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn inline_schema() -> bool {
                true
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    )*};
}

schemas! {
    AbsoluteRoot => {"type": "string", "minLength": 1},
    Amount => {"type": "number", "minimum": 0},
    BaseUrl => {"type": "string", "pattern": "^https?://"},
    Effort => {"type": "string", "enum": Effort::ALL.map(Effort::as_str)},
    Host => {"type": "string", "pattern": "^[^/*]+$"},
    LanguageName => {"type": "string", "enum": ["en", "zh"]},
    Level => {"type": "string", "enum": ["ask", "auto"]},
    ModelName => {"type": "string", "pattern": "^[^/]+/.+$"},
    Pattern => {"type": "string", "minLength": 1},
    SearchEngine => {"type": "string", "enum": ["brave", "searxng", "duckduckgo"]},
    Wire => {"type": "string", "enum": Wire::ALL.map(Wire::as_str)},
}

/// TOML has no null.
fn without_null(schema: &mut Schema) {
    if schema.get("default").is_some_and(Value::is_null) {
        schema.remove("default");
    }
    for key in ["type", "enum", "anyOf"] {
        if let Some(Value::Array(choices)) = schema.get_mut(key) {
            choices.retain(|choice| !choice.is_null() && choice != "null" && choice["type"] != "null");
            if let ("type", [only]) = (key, &choices[..]) {
                let only = only.clone();
                schema.insert(key.into(), only);
            }
        }
    }
}

#[test]
fn the_schema_is_current() {
    let generator = SchemaSettings::draft07().with_transform(RecursiveTransform(without_null)).into_generator();
    let wanted = format!("{:#}\n", generator.into_root_schema_for::<Settings>().as_value());
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/config.schema.json");
    if env::var_os("UPDATE_GENERATED").is_some() {
        fs::write(&path, &wanted).unwrap();
    }
    let found = fs::read_to_string(path).unwrap_or_default().replace("\r\n", "\n");
    assert!(found == wanted, "config.schema.json is out of date: run `UPDATE_GENERATED=1 cargo test -p emendo-config`");
}
