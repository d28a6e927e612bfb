//! Runs a reply's calls, and gives each a result.

use std::collections::HashMap;

use emendo_model::{Finish, Message, ToolCall};
use emendo_protocol::{EventBody, ToolStatus};
use emendo_tools::{Called, Company, Context, Fault, Registry};
use futures::StreamExt;
use serde_json::Value;

use crate::Result;
use crate::activity::Activity;
use crate::coach::Coach;
use crate::history::Conversation;
use crate::reply::Reply;
use crate::turn::Turn;

const AT_ONCE: usize = 8;
const CUT_OFF: &str = "Not run: the call was cut off by the limit on your reply. \
    Make smaller edits, or write the start of the file and add the rest with the append tool.";
pub(crate) const UNCHANGED: &str = "(Unchanged: the result is exactly that of your last identical call, above.)";
/// A shorter result costs too little to be worth a look back.
const BRIEF_BYTES: usize = 300;

/// A call with its arguments, or with its result if it must not run.
type Planned = (ToolCall, std::result::Result<Value, Box<Called>>);

impl Turn {
    /// Neighbours that only read run at once, as do those that start tasks. Any other call runs alone, so each sees what those before it did.
    pub(crate) async fn run_calls(
        &self,
        reply: &mut Reply<'_>,
        finish: Option<Finish>,
        conversation: &mut Conversation<'_>,
        context: &Context,
        activity: &mut Activity<'_>,
        coach: &mut Coach<'_>,
    ) -> Result<()> {
        let count = reply.calls.len();
        let mut calls = Vec::new();
        for (index, streaming) in reply.calls.iter().enumerate() {
            calls.push((streaming.call.clone(), arguments(&streaming.call, finish, index + 1 == count)));
        }
        let (mut calls, mut ended) = (calls.into_iter().peekable(), 0);
        while let Some(first) = calls.next() {
            let company_of = |(call, arguments): &Planned| {
                arguments.as_ref().map_or(Company::Alone, |arguments| Registry::company(&call.name, arguments, context))
            };
            let company = if calls.peek().is_some() { company_of(&first) } else { Company::Alone };
            let mut batch = vec![first];
            // The same read twice is not independent: the second can use what the first was allowed and has cached.
            while let Some(next) = calls.next_if(|next| {
                let is_new =
                    || company == Company::Tasks || batch.iter().all(|(call, _)| call.arguments != next.0.arguments);
                company != Company::Alone && company_of(next) == company && is_new()
            }) {
                batch.push(next);
            }
            // Tasks keep to a limit of their own.
            let at_once = if company == Company::Tasks { batch.len() } else { AT_ONCE };
            self.course.lock().batch = (company == Company::Tasks).then(Default::default);
            let runs: Vec<_> = batch.into_iter().map(|planned| self.run_call(planned, context)).collect();
            let mut results = futures::stream::iter(runs).buffered(at_once);
            while let Some((call, arguments, mut called)) = results.next().await {
                activity.hide_keys(&mut called, context);
                let advice = coach.observe(&call, &arguments, &called)?;
                let is_repeat = called.status == ToolStatus::Done
                    && repeats(&conversation.messages, &call, &arguments, &called.output.text)
                    && Registry::company(&call.name, &arguments, context) == Company::Readers;
                reply.end_preview(ended);
                ended += 1;
                reply.images.append(&mut called.output.images);
                activity.end(&call, arguments, &called);
                let mut text = if is_repeat { UNCHANGED.into() } else { called.output.text };
                if let Some(advice) = advice {
                    text = format!("{}\n[{advice}]", text.trim_end());
                }
                conversation.add(Message::Tool { call_id: call.id, name: call.name, text })?;
            }
        }
        self.course.lock().batch = None;
        coach.end_round().map_or(Ok(()), |warning| conversation.note(warning))
    }

    async fn run_call(&self, (call, arguments): Planned, context: &Context) -> (ToolCall, Value, Called) {
        match arguments {
            Ok(arguments) => {
                self.emit(EventBody::ToolStatusUpdate(Registry::describe_whole(&call.id, &call.name, &arguments)));
                let called = Registry::call(&call.id, &call.name, arguments.clone(), context).await;
                (call, arguments, called)
            }
            Err(not_run) => (call, Value::Null, *not_run),
        }
    }
}

/// The arguments of a call that may run, or else its result.
fn arguments(call: &ToolCall, finish: Option<Finish>, is_last: bool) -> std::result::Result<Value, Box<Called>> {
    if !matches!(finish, Some(Finish::Stop | Finish::Length)) {
        let output = String::from("Not run: the reply was interrupted.").into();
        return Err(Box::new(Called { status: ToolStatus::Cancelled, output }));
    }
    let cut_off = is_last && finish == Some(Finish::Length);
    let json = if call.arguments.trim().is_empty() && !cut_off { "{}" } else { &call.arguments };
    serde_json::from_str::<serde_json::Map<_, _>>(json).map(Value::Object).map_err(|error| {
        Box::new(match cut_off {
            true => Called::failed(Fault::CutOff, CUT_OFF.into()),
            false => {
                Called::failed(Fault::Arguments, format!("Not run: the arguments are not a JSON object: {error}."))
            }
        })
    })
}

/// Whether the last identical call had this very result, and no other work has been done on that file since.
fn repeats(messages: &[Message], call: &ToolCall, arguments: &Value, result: &str) -> bool {
    let has = |message: &Message, wanted: &str| matches!(message, Message::Tool { text, .. } if text == wanted);
    if result.len() <= BRIEF_BYTES || !messages.iter().any(|message| has(message, result)) {
        return false;
    }
    let mut results = HashMap::new();
    for message in messages.iter().rev() {
        let calls = match message {
            Message::Tool { call_id, text, .. } => {
                results.insert(call_id, text);
                continue;
            }
            Message::Assistant { calls, .. } => calls,
            Message::User { .. } => continue,
        };
        for (earlier, text) in calls.iter().rev().filter_map(|earlier| Some((earlier, *results.get(&earlier.id)?))) {
            let given: Value = serde_json::from_str(&earlier.arguments).unwrap_or_default();
            if earlier.name == call.name && given == *arguments && text != UNCHANGED {
                return text == result;
            } else if earlier.name != call.name && arguments["path"].is_string() && given["path"] == arguments["path"] {
                return false;
            }
        }
    }
    false
}
