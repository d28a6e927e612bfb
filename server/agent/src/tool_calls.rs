//! What tools ask of the conversation.

use emendo_protocol::{EventBody, Todo};
use emendo_tools::{Context, Delegated, Fault, Output, Session, ToolError, fail_as, parse};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::turn::Turn;

/// A list of texts as models write one: perhaps null, one text alone, or with numbers in it.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub(crate) struct Texts(pub Vec<String>);

impl<'de> Deserialize<'de> for Texts {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let items = match Value::deserialize(deserializer)? {
            Value::Array(items) => items,
            Value::Null => Vec::new(),
            alone => vec![alone],
        };
        let text = |item| match item {
            Value::String(text) => Ok(text),
            Value::Number(number) => Ok(number.to_string()),
            _ => Err(serde::de::Error::custom("expected a string, or a list of strings")),
        };
        let mut texts: Vec<String> = items.into_iter().map(text).collect::<Result<_, _>>()?;
        texts.retain(|text| !text.trim().is_empty());
        Ok(Self(texts))
    }
}

/// For a field that holds one text, but may come as null or as a number.
pub(crate) fn lenient<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Ok(Texts::deserialize(deserializer)?.0.join("\n"))
}

#[async_trait::async_trait]
impl Session for Turn {
    fn recall(&self, query: &str, bytes: usize) -> Result<String, String> {
        self.search(query.trim(), bytes).map_err(|error| error.to_string())
    }

    fn set_todos(&self, items: Vec<Todo>) {
        self.todos.lock().clone_from(&items);
        self.emit(EventBody::TodoUpdated { items });
    }

    fn agents(&self) -> String {
        let agents = self.agent.personas().usable;
        agents.iter().map(|agent| format!("- agent {}: {}\n", agent.name, agent.description)).collect()
    }

    fn skills(&self, query: &str) -> String {
        self.skill_list(query)
    }

    async fn carry_out(&self, tool: Delegated, arguments: Value, context: &Context) -> Result<Output, ToolError> {
        match tool {
            Delegated::Ask => self.ask_user(parse(arguments)?, context).await,
            Delegated::Skill => self.load_skill(parse(arguments)?, context).await,
            _ if self.job.is_some() => {
                fail_as(Fault::Forbidden, "A sub-agent cannot plan or delegate. Do the work, or report what is needed.")
            }
            Delegated::Plan => self.take_plan(parse(arguments)?, context),
            Delegated::Task => self.delegate(parse(arguments)?, context).await,
            Delegated::Tasks => self.manage_tasks(parse(arguments)?, context).await,
        }
    }
}
