//! What the requests of all wires share.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::num::NonZeroU32;

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::about::name::Family;
use crate::dialect::{Dialect, Switch};
use crate::history::Entry;
use crate::{Effort, Image, ToolSpec};

/// A prompt with the settings applied, and without what the server would refuse.
pub(crate) struct Request<'a> {
    pub model: &'a str,
    pub family: Family,
    pub dialect: Dialect,
    pub system: &'a str,
    pub tools: &'a [ToolSpec],
    pub history: Vec<Entry<'a>>,
    pub temperature: Option<f64>,
    pub top_p: Option<f64>,
    pub max_output: Option<u32>,
    pub effort: Option<Effort>,
    pub cache_key: &'a str,
    pub window: u32,
    pub threads: Option<NonZeroU32>,
    pub extra: Option<&'a Map<String, Value>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
pub(crate) struct FunctionTool<'a> {
    function: &'a ToolSpec,
}

/// Marks the end of what a server is to cache.
#[derive(Clone, Copy, Serialize)]
#[serde(tag = "type", rename = "ephemeral")]
pub(crate) struct CacheMarker {}

impl<'a> Request<'a> {
    /// The body: `options` without its nulls, the tools, and last the history, so that each request extends the last.
    pub fn body(
        &self,
        mut options: Value,
        tools: &[impl Serialize],
        name: &str,
        history: &[impl Serialize],
    ) -> Vec<u8> {
        if let Some(effort) = self.effort.filter(|_| self.dialect.switch == Switch::Template) {
            options["chat_template_kwargs"] = json!({"enable_thinking": effort != Effort::Off});
        }
        prune(&mut options);
        self.extra.into_iter().for_each(|extra| merge(&mut options, extra));
        let mut body = b"{".to_vec();
        let own = options.as_object().into_iter().flatten().filter(|(key, _)| *key != name && *key != "tools");
        for (key, value) in own {
            write_field(&mut body, key, value);
        }
        if !tools.is_empty() {
            write_field(&mut body, "tools", tools);
        }
        write_field(&mut body, name, history);
        body.push(b'}');
        body
    }

    pub fn function_tools(&self) -> Vec<FunctionTool<'a>> {
        self.tools.iter().map(|function| FunctionTool { function }).collect()
    }

    pub fn system(&self) -> Option<&'a str> {
        Some(self.system).filter(|system| !system.trim().is_empty())
    }

    /// Sends the requests of one conversation to one cache. It says nothing of the session.
    pub fn cache_key(&self) -> Option<String> {
        (self.dialect.cache_key && !self.cache_key.is_empty()).then(|| format!("{:016x}", fingerprint(self.cache_key)))
    }

    /// Writing to the cache costs extra, so a request that nothing will extend has no markers.
    pub fn cache_marker(&self) -> Option<CacheMarker> {
        (self.dialect.cache_markers && !self.cache_key.is_empty()).then_some(CacheMarker {})
    }

    /// The effort as OpenAI spells it. A chat template has its own switch for no thinking.
    pub fn effort_word(&self) -> Option<&'static str> {
        match self.effort? {
            Effort::Off => (self.dialect.switch != Switch::Template).then_some("none"),
            effort => Some(effort.as_str()),
        }
    }

    /// The effort in tokens, for models that take a budget.
    pub fn thinking_budget(&self) -> Option<u32> {
        self.effort.map(|effort| match effort {
            Effort::Off => 0,
            Effort::Low => 2_048,
            Effort::Medium => 8_192,
            Effort::High => 20_480,
        })
    }
}

impl Image {
    pub(crate) fn data_url(&self) -> String {
        format!("data:{};base64,{}", self.media_type, self.data)
    }
}

pub(crate) fn fingerprint(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

fn write_field(body: &mut Vec<u8>, name: &str, value: &(impl Serialize + ?Sized)) {
    if body.len() > 1 {
        body.push(b',');
    }
    serde_json::to_writer(&mut *body, name).expect("a request is plain data");
    body.push(b':');
    serde_json::to_writer(body, value).expect("a request is plain data");
}

/// Takes out nulls, and objects that hold nothing else.
fn prune(value: &mut Value) {
    if let Value::Object(fields) = value {
        fields.values_mut().for_each(prune);
        fields.retain(|_, field| !field.is_null() && field.as_object().is_none_or(|inner| !inner.is_empty()));
    }
}

fn merge(into: &mut Value, extra: &Map<String, Value>) {
    for (key, value) in extra {
        match (&mut into[key], value) {
            (slot @ Value::Object(_), Value::Object(inner)) => merge(slot, inner),
            (slot, _) => *slot = value.clone(),
        }
    }
}
