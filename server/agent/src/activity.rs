//! A turn's calls as the user sees them: each as it runs and ends, and all of them in one line.

use emendo_locale::tr;
use emendo_model::ToolCall;
use emendo_protocol::{EventBody, ToolEnd, ToolGroup, ToolStatus};
use emendo_tools::{Called, Context, Fault, Output, Registry, clip};
use serde_json::{Value, json};

use crate::turn::Turn;

const OUTPUT_BYTES: usize = 4000;
const TARGETS_SHOWN: usize = 3;
const TARGET_BYTES: usize = 60;

pub(crate) struct Activity<'a> {
    turn: &'a Turn,
    /// With all their targets.
    groups: Vec<ToolGroup>,
}

impl<'a> Activity<'a> {
    pub fn new(turn: &'a Turn) -> Self {
        Self { turn, groups: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    /// Runs a command that the model did not ask for, and shows it as any other call.
    pub async fn run(&mut self, command: &str, seconds: Option<u32>, context: &Context) -> Called {
        let mut arguments = json!({"command": command});
        seconds.into_iter().for_each(|seconds| arguments["timeout"] = seconds.into());
        let call = &ToolCall { id: emendo_store::new_id(), name: "shell".into(), arguments: arguments.to_string() };
        self.turn.emit(EventBody::ToolStatusStart(Registry::describe_whole(&call.id, &call.name, &arguments)));
        let mut called = Registry::call(&call.id, &call.name, arguments.clone(), context).await;
        self.hide_keys(&mut called, context);
        self.end(call, arguments, &called);
        called
    }

    pub fn hide_keys(&self, called: &mut Called, context: &Context) {
        let store = &self.turn.agent.store;
        // A tool may have fetched a key from the keychain.
        store.keep_out(context.config.key_values());
        let Output { text, shown, diff, .. } = &mut called.output;
        diff.iter_mut().chain(shown).chain([text]).for_each(|text| store.hide_keys(text));
    }

    pub fn end(&mut self, call: &ToolCall, arguments: Value, called: &Called) {
        self.turn.trace_call(&call.name, &arguments, called);
        let Called { status, output } = called;
        let mut call = Registry::describe_whole(&call.id, &call.name, &arguments);
        call.label.extend(output.remark.iter().map(|remark| tr!(" ({remark})", "（{remark}）")));
        let index = self.groups.iter().position(|group| group.group == call.group).unwrap_or_else(|| {
            self.groups.push(ToolGroup { group: call.group.clone(), ..ToolGroup::default() });
            self.groups.len() - 1
        });
        let group = &mut self.groups[index];
        group.count += 1;
        let command_failed = matches!(output.fault, Some(Fault::Command | Fault::Timeout)).then_some(true);
        group.failed += u32::from(*status == ToolStatus::Failed || command_failed.is_some());
        if *status == ToolStatus::Cancelled {
            *group.cancelled.get_or_insert(0) += 1;
        }
        if !call.target.is_empty() && !group.targets.contains(&call.target) {
            group.targets.push(call.target.clone());
        }
        let cards = &output.cards;
        let (diff, output) =
            (output.diff.clone(), clip(output.shown.as_ref().unwrap_or(&output.text), OUTPUT_BYTES).to_owned());
        self.turn.emit(EventBody::ToolStatusEnd(ToolEnd {
            call,
            arguments,
            status: *status,
            command_failed,
            output,
            diff,
        }));
        self.turn.show_cards(cards);
    }

    pub fn summarise(mut self) {
        let text = self.groups.iter_mut().map(summary).collect::<Vec<_>>().join(" · ");
        if !self.groups.is_empty() {
            self.turn.emit(EventBody::ToolStatusSummary { groups: self.groups, text });
        }
    }
}

/// "Read 6 (a, b, c, 2 more; 1 failed)". Leaves the group with only the targets that it names.
fn summary(group: &mut ToolGroup) -> String {
    let more = group.targets.len().saturating_sub(TARGETS_SHOWN);
    group.targets.truncate(TARGETS_SHOWN);
    group.more = (more > 0).then_some(more as u32);
    let short = |target: &String| {
        if target.len() > TARGET_BYTES { format!("{}…", clip(target, TARGET_BYTES)) } else { target.clone() }
    };
    let targets: Vec<String> =
        group.targets.iter().map(short).chain((more > 0).then(|| tr!("{more} more", "另有 {more} 个"))).collect();
    let failed = (group.failed > 0).then(|| tr!("{} failed", "{} 个失败", group.failed));
    let cancelled = group.cancelled.map(|count| tr!("{count} cancelled", "{count} 个已取消"));
    let targets = (!targets.is_empty()).then(|| targets.join(", "));
    let details: Vec<String> = [targets, failed, cancelled].into_iter().flatten().collect();
    let details = if details.is_empty() { String::new() } else { tr!(" ({})", "（{}）", details.join("; ")) };
    format!("{} {}{details}", group.group, group.count)
}
