//! The OpenAPI document, made from the JSON Schema that `emendo-protocol` generates from its types.

use std::sync::LazyLock;

use emendo_locale::{Phrase, tr};
use emendo_protocol::Request;
use serde_json::{Map, Value, json};

use crate::routes::path_of;

static TYPES: LazyLock<Value> = LazyLock::new(|| {
    let text = include_str!("../protocol.schema.json").replace("#/$defs/", "#/components/schemas/");
    serde_json::from_str::<Value>(&text).expect("the generated schema is JSON")["$defs"].take()
});

const TURNS: Phrase = Phrase("Turns", "轮次");
const APPROVALS: Phrase = Phrase("Approvals", "批准");
const REVIEW: Phrase = Phrase("Review", "审阅");
const SESSIONS: Phrase = Phrase("Sessions", "会话");
const COMMANDS: Phrase = Phrase("Commands", "命令");
const SERVER: Phrase = Phrase("Server", "服务器");

const REPORT: &str = "TurnReport";

/// A request's name, group, possible answers and summary. One that is not here is still served and listed.
const ABOUT: &[(&str, Phrase, &[&str], Phrase)] = &[
    ("chat", TURNS, &[REPORT], Phrase("Send a message", "发送消息")),
    ("plan", TURNS, &[REPORT], Phrase("Ask for a plan", "请求制定计划")),
    ("runPlan", TURNS, &[REPORT], Phrase("Approve the plan and run it", "批准并运行计划")),
    ("edit", TURNS, &[REPORT], Phrase("Rewrite some lines", "改写若干行")),
    ("revise", TURNS, &[REPORT, "ForChat"], Phrase("Have hunks made again", "重新调整修改块")),
    ("cancel", TURNS, &[], Phrase("Stop the running turn", "停止正在运行的一轮")),
    ("withdraw", TURNS, &[], Phrase("Take back a waiting message", "撤回等待中的消息")),
    ("answer", APPROVALS, &[], Phrase("Answer a permission request or a question", "回答权限请求或问题")),
    ("permissions", APPROVALS, &["Items"], Phrase("List or revoke what is allowed", "列出或收回已授予的权限")),
    ("trust", APPROVALS, &["Trust"], Phrase("Show or trust the project's own settings", "查看或信任项目自带的设置")),
    ("changes", REVIEW, &["Changes"], Phrase("List hunks, with their diffs", "列出修改块及其差异")),
    ("sides", REVIEW, &["Sides"], Phrase("Read a file without its hunks and with them", "读取文件修改前后的内容")),
    ("keep", REVIEW, &["Reviewed"], Phrase("Keep hunks", "保留修改块")),
    ("undo", REVIEW, &["Reviewed"], Phrase("Undo hunks", "撤销修改块")),
    ("redo", REVIEW, &["Reviewed"], Phrase("Take back the latest undo", "重做上次撤销的内容")),
    ("apply", REVIEW, &["Reviewed", REPORT], Phrase("Apply hunks, or merge a code block", "应用修改块，或合并代码块")),
    ("sessions", SESSIONS, &["Sessions"], Phrase("List the sessions", "列出会话")),
    ("history", SESSIONS, &["History"], Phrase("Read a session, a page at a time", "分页读取会话")),
    ("rewind", SESSIONS, &["Rewound"], Phrase("Go back to before a message", "回退到某条消息之前")),
    ("command", COMMANDS, &["Effects"], Phrase("Run a slash command", "运行斜杠命令")),
    ("complete", COMMANDS, &["Completions"], Phrase("Complete a command or a mention", "补全命令或提及")),
    ("links", COMMANDS, &["Links"], Phrase("Find the paths and symbols in a reply", "查找回复中的路径和符号")),
    ("buttons", COMMANDS, &["Buttons"], Phrase("List the plugins' buttons", "列出插件的按钮")),
    ("model", SERVER, &["ReadyModel"], Phrase("Name the default model, if it is ready", "查看已就绪的默认模型")),
    ("tools", SERVER, &["Tools"], Phrase("List the tools and MCP servers", "列出工具和 MCP 服务器")),
    ("stats", SERVER, &["Stats"], Phrase("Read the memory's statistics", "读取记忆的统计数据")),
    ("keys", SERVER, &["Items"], Phrase("List or store API keys", "列出或保存 API 密钥")),
];

/// A reference to the type of the request's parameters.
fn params_of(method: &str) -> &'static Value {
    let variants = TYPES["Request"]["oneOf"].as_array().into_iter().flatten();
    let mut fields = variants.map(|variant| &variant["properties"]);
    fields.find(|fields| fields["method"]["const"] == method).map_or(&Value::Null, |fields| &fields["params"])
}

fn type_name(reference: &Value) -> &str {
    reference["$ref"].as_str().and_then(|path| path.rsplit('/').next()).unwrap_or_default()
}

/// The names of the request's parameters.
pub fn fields_of(method: &str) -> Vec<&'static str> {
    let fields = TYPES[type_name(params_of(method))]["properties"].as_object();
    fields.into_iter().flat_map(Map::keys).map(String::as_str).collect()
}

pub fn document() -> Value {
    let mut paths = Map::new();
    let listed = ABOUT.iter().map(|(name, ..)| format!("emendo/{name}"));
    for method in listed.chain(Request::METHODS.map(String::from)) {
        paths.entry(path_of(&method)).or_insert_with(|| json!({"post": request(&method)}));
    }
    paths.extend(readings().map(|(path, operation)| (path.into(), json!({"get": operation}))));
    let mut schemas = TYPES.as_object().cloned().unwrap_or_default();
    schemas.remove("Request");
    for method in Request::METHODS {
        schemas[type_name(params_of(method))]["additionalProperties"] = false.into();
    }
    schemas.extend(own_types().map(|(name, schema)| (name.into(), schema)));
    let description = tr!(
        "The requests and events of Emendo's editors, for programs on this machine. \
         Send `Accept: text/event-stream` to follow a turn as it runs.",
        "供本机程序使用的请求和事件，与 Emendo 的编辑器所用的相同。发送 `Accept: text/event-stream` 可实时跟踪一轮。"
    );
    json!({
        "openapi": "3.1.0",
        "info": {"title": "Emendo", "version": env!("CARGO_PKG_VERSION"), "description": description},
        "security": [{"token": []}],
        "tags": ([TURNS, APPROVALS, REVIEW, SESSIONS, COMMANDS, SERVER].map(|group| json!({"name": group.get()}))),
        "paths": paths,
        "components": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}, "schemas": schemas},
    })
}

fn request(method: &str) -> Value {
    let name = method.trim_start_matches("emendo/");
    let (group, answers, summary) = match ABOUT.iter().find(|about| about.0 == name) {
        Some(&(_, group, answers, summary)) => (group, answers, summary.get()),
        None => (SERVER, &["Response"][..], method),
    };
    let answer = match answers {
        [] => json!({"type": "null"}),
        [only] => named(only),
        many => json!({"anyOf": many.iter().map(|name| named(name)).collect::<Vec<_>>()}),
    };
    let approvals = query(
        "approvals",
        json!({"type": "string", "enum": ["ask", "approve", "decline"], "default": "ask"}),
        tr!("What the turn does when something needs approval.", "需要批准时，这一轮如何处理。"),
    );
    let parameters = match answers.contains(&REPORT) {
        true => vec![wait_for_turn(), approvals],
        false => (name == "command").then_some(approvals).into_iter().collect(),
    };
    let mut operation = operation(name, group, summary, parameters, answer, answers.contains(&REPORT));
    operation["requestBody"] = json!({"content": {"application/json": {"schema": params_of(method)}}});
    operation
}

/// The addresses that only this door has.
fn readings() -> [(&'static str, Value); 4] {
    let (text, seq) = (json!({"type": "string"}), json!({"type": "integer", "minimum": 0}));
    let session = query("sessionId", text.clone(), tr!("Left out for all sessions.", "省略则包含所有会话。"));
    let after = query("after", seq.clone(), tr!("Only the events after this seq.", "仅限此 seq 之后的事件。"));
    let resume = tr!("As `after`, and comes before it.", "与 `after` 相同，且优先于它。");
    let resume = json!({"name": "Last-Event-ID", "in": "header", "schema": seq, "description": resume});
    let turn = json!({"name": "turnId", "in": "path", "required": true, "schema": text});
    let wait = tr!(
        "Wait up to 25 seconds for an event. By default, if `after` is given.",
        "最多等待 25 秒，直到有事件。给出 `after` 时默认等待。"
    );
    let wait = query("wait", json!({"type": "boolean"}), wait);
    let of_turn = vec![turn, after.clone(), wait_for_turn(), resume.clone()];
    let of_events = vec![session.clone(), after, wait, resume];
    let summaries = [
        Phrase("Follow a turn again", "继续跟踪某一轮"),
        Phrase("Follow a session, or all of them", "跟踪一个或全部会话"),
        Phrase("List what waits for an answer", "列出等待回答的请求"),
        Phrase("Check the server", "检查服务器"),
    ]
    .map(Phrase::get);
    [
        ("/v1/turns/{turnId}", operation("turn", TURNS, summaries[0], of_turn, named(REPORT), true)),
        ("/v1/events", operation("events", TURNS, summaries[1], of_events, named("Events"), true)),
        ("/v1/approvals", operation("approvals", APPROVALS, summaries[2], vec![session], named("Questions"), false)),
        ("/v1/health", operation("health", SERVER, summaries[3], Vec::new(), named("Health"), false)),
    ]
}

fn operation(id: &str, group: Phrase, summary: &str, parameters: Vec<Value>, answer: Value, streams: bool) -> Value {
    let mut content = json!({"application/json": {"schema": answer}});
    if streams {
        let frames = tr!(
            "Server-sent events. Each `data` is an Event, and its `id` is the seq.",
            "服务器发送事件。每条 `data` 是一个 Event，其 `id` 即 seq。"
        );
        content["text/event-stream"] = json!({"schema": {"description": frames}});
    }
    let failure = |description: String| json!({"description": description, "content": {"application/json": {"schema": named("Failure")}}});
    let responses = json!({
        "200": {"description": tr!("Done.", "完成。"), "content": content},
        "4XX": failure(tr!("Malformed, not allowed, or refused. The message says why.", "格式有误、无权访问或被拒绝，原因见 message。")),
        "500": failure(tr!("A fault in Emendo or its store.", "Emendo 或其存储出错。")),
    });
    json!({"operationId": id, "tags": [group.get()], "summary": summary, "parameters": parameters, "responses": responses})
}

fn wait_for_turn() -> Value {
    let description = tr!(
        "Without a stream: answer once the turn has ended or needs an answer. If false, at once.",
        "不使用流时：等这一轮结束或需要回答时再返回。为 false 则立即返回。"
    );
    query("wait", json!({"type": "boolean", "default": true}), description)
}

fn query(name: &str, schema: Value, description: String) -> Value {
    json!({"name": name, "in": "query", "schema": schema, "description": description})
}

fn named(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}

/// English, as the generated types are.
fn own_types() -> [(&'static str, Value); 5] {
    let object = |fields: Value| {
        let required: Vec<&String> = fields.as_object().into_iter().flat_map(Map::keys).collect();
        json!({"type": "object", "properties": fields, "required": required})
    };
    let field = |kind: &str, description: &str| json!({"type": kind, "description": description});
    let events = |description: &str| json!({"type": "array", "items": named("Event"), "description": description});
    let (questions, seq) =
        (events("Those that wait for /v1/answer."), field("integer", "The `after` that goes on from here."));
    let report = json!({
        "sessionId": {"type": "string"},
        "turnId": {"type": "string"},
        "status": {"type": "string", "enum": ["running", "waiting", "end", "cancelled", "limit", "error"]},
        "text": field("string", "The reply, in Markdown."),
        "message": {"type": ["string", "null"], "description": "Why the status is `error`."},
        "questions": questions,
        "seq": seq,
        "events": events("Without deltas, previews, and the starts and output of calls."),
    });
    let health = json!({
        "status": {"type": "string", "const": "ok"},
        "version": {"type": "string"},
        "workspace": field("string", "The folder's URI."),
        "uptimeSeconds": {"type": "integer"},
        "sessions": field("integer", "Those that are in use, and not yet released."),
        "working": field("integer", "Those with a turn or a task running."),
        "seq": seq,
    });
    [
        (REPORT, object(report)),
        ("Events", object(json!({"events": events("At most 256."), "seq": seq}))),
        ("Questions", object(json!({"questions": questions}))),
        ("Health", object(health)),
        ("Failure", object(json!({"message": field("string", "Worded for the user.")}))),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_request_is_listed_and_every_type_is_there() {
        let document = document();
        assert_eq!(document["paths"].as_object().unwrap().len(), Request::METHODS.len() + readings().len());
        for reference in document.to_string().split("\"#/components/schemas/").skip(1) {
            let name = reference.split('"').next().unwrap();
            assert!(document["components"]["schemas"][name].is_object(), "{name}");
        }
        assert_eq!(fields_of("emendo/cancel"), ["sessionId"]);
    }
}
