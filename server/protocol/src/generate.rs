//! Keeps the TypeScript types, the JSON Schema and the manual in step with this crate.

use std::path::{Path, PathBuf};

use ts_rs::TS;

use crate::*;

fn project_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(name)
}

fn assert_generated(name: &str, wanted: &str) {
    let path = project_file(name);
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(&path, wanted).unwrap();
    }
    let found = std::fs::read_to_string(&path).unwrap_or_default();
    assert!(found == wanted, "{name} is out of date: run `UPDATE_GENERATED=1 cargo test -p emendo-protocol`");
}

#[test]
fn typescript_is_current() {
    let config = ts_rs::Config::new();
    let mut text = String::from("// Generated from server/protocol. Do not edit.\n");
    macro_rules! declare {
        ($($name:ty),*) => {$(
            text += &format!("\n{}export {}\n", <$name>::docs().unwrap_or_default(), <$name>::decl(&config));
        )*};
    }
    declare!(serde_json::Value, Position, Range, Selection, HunkState, Hunk, FileChanges);
    declare!(DocumentParams, Saved, DiagnosticsParams, Diagnostics, Diagnostic, GuardedEdit);
    declare!(Request, Mode, Review, ChatParams, EditParams, HunkFilter, ApplyParams, RedoParams, SessionParams);
    declare!(RewindParams, AnswerParams, TurnStarted, Changes, Reviewed, History, PastTurn, Rewound);
    declare!(ReviseParams, ForChat, Sides, ChangedWords, HunkStack);
    declare!(PermissionsParams, TrustParams, Trust, KeysParams, Items, Item);
    declare!(Attachment, WithdrawParams, SessionInfo, Waiting, Todo, TodoStatus, UsageReport, Totals);
    declare!(InputParams, Effects, Effect, PickOption, Completions, Completion);
    declare!(Location, LinksParams, Links, Link, Attached, Finding, MentionParams, Mentioned);
    declare!(LookupParams, LookupKind, Lookup, RefactorParams, RefactorKind, Refactoring, FileEdits, TextEdit);
    declare!(Plan, PlanStatus, Step, StepStatus, TaskInfo, TaskStatus, RunPlanParams);
    declare!(
        HistoryParams,
        SessionsParams,
        Sessions,
        ListedSession,
        ToolsParams,
        Tools,
        ToolInfo,
        ServerInfo,
        ServerState
    );
    declare!(StatsParams, Stats, StatsPeriod, StatsPreference, StatsTrait);
    declare!(ModelParams, ReadyModel);
    declare!(Button, ButtonsParams, Buttons, Card);
    declare!(Event, EventBody, TurnKind, ToolCall, ToolEnd, ToolStatus, ToolGroup, Choice, Usage, StopReason);
    assert_generated("editors/vscode/src/protocol.ts", &text);
}

#[derive(schemars::JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct Protocol {
    request: Request,
    response: Response,
    event: Event,
}

#[test]
fn json_schema_is_current() {
    let schema = serde_json::to_string_pretty(&schemars::schema_for!(Protocol)).unwrap();
    assert_generated("server/http/protocol.schema.json", &(schema + "\n"));
}

fn variant_tags(schema: schemars::Schema, tag: &str) -> Vec<String> {
    let variants = schema.get("oneOf").unwrap().as_array().unwrap();
    variants.iter().map(|variant| variant["properties"][tag]["const"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_method_list_is_complete() {
    assert_eq!(variant_tags(schemars::schema_for!(Request), "method"), Request::METHODS);
}

#[test]
fn the_manual_names_every_request_and_event() {
    let manual = std::fs::read_to_string(project_file("docs/protocol.md")).unwrap();
    let events = variant_tags(schemars::schema_for!(EventBody), "type");
    for name in events.iter().map(String::as_str).chain(Request::METHODS) {
        assert!(manual.contains(&format!("`{name}`")), "docs/protocol.md does not mention {name}");
    }
}
