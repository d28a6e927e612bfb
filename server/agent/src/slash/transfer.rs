//! `/export` and `/import`.

use std::path::{Path, is_separator};

use emendo_locale::tr;
use emendo_protocol::Effect;

use super::{Call, Effects, ask, input, open, show};
use crate::refuse;
use crate::session::export::{Destination, FORMATS};
use crate::session::text::code;

pub(super) fn export(call: &Call) -> Effects {
    let (session, _) = call.conversation()?;
    let (first, rest) = input::first_word(&call.text);
    let named = FORMATS.iter().find(|format| [format.name, format.extension].contains(&first.as_str()));
    let name = input::path(if named.is_some() { rest } else { &call.text });
    let destination = match call.agent.workspace.resolve(name) {
        _ if name.is_empty() => Destination::Default,
        path if path.is_dir() || name.ends_with(is_separator) => Destination::Folder(path),
        path => Destination::File(path),
    };
    let implied = match destination {
        Destination::File(_) => Path::new(name)
            .extension()
            .and_then(|extension| FORMATS.iter().find(|format| extension.eq_ignore_ascii_case(format.extension))),
        _ => FORMATS.first(),
    };
    let Some(format) = named.or(implied) else {
        return refuse(tr!(
            "Name the format first (markdown, training or json), or end the path in .md, .jsonl or .json.",
            "请先写明格式（markdown、training 或 json），或让路径以 .md、.jsonl 或 .json 结尾。"
        ));
    };
    let path = call.agent.export(&session, format, destination)?;
    let said = tr!("Exported to {}.", "已导出到 {}。", code(&path.to_string_lossy()));
    Ok(vec![show(said), Effect::OpenFile { uri: call.agent.workspace.uri(&path) }])
}

pub(super) fn import(call: &Call) -> Effects {
    let name = input::path(&call.text);
    if name.is_empty() {
        let prompt = tr!("The path of a file written by /export json", "由 /export json 导出的文件的路径");
        return Ok(vec![ask(prompt, "/import")]);
    }
    let session = call.agent.own_session(&call.agent.import(&call.agent.workspace.resolve(name))?)?;
    let name = code(&call.agent.session_name(&session)?);
    let said = match session.model.as_deref().map(code) {
        Some(model) => tr!(
            "Imported {name}. It goes on with {model}, unless you choose another with /model.",
            "已导入 {name}。它将继续使用 {model}，可用 /model 更换。"
        ),
        None => tr!("Imported {name}.", "已导入 {name}。"),
    };
    Ok(vec![open(session.id), show(said)])
}
