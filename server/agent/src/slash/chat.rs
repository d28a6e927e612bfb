//! Commands for help, modes, the conversation's course and the settings.

use std::fs::File;

use emendo_config::Paths;
use emendo_locale::{os_error, tr};
use emendo_protocol::{Effect, Mode, PermissionsParams, PlanStatus};

use super::table::commands;
use super::{Call, Effects, follow, option, plans, show};
use crate::plan::Plan;
use crate::refuse;
use crate::session::text::{code, escaped};

pub(super) fn help(call: &Call) -> Effects {
    let commands: String =
        commands().map(|command| format!("- {} {}\n", code(&command.synopsis()), command.help)).collect();
    let mentions = tr!(
        "Type `@` to attach a file, a folder, a symbol, the diff, diagnostics, docs or a web page.",
        "输入 `@` 可附上文件、文件夹、符号、差异、诊断、文档或网页。"
    );
    let own: Vec<String> = call.agent.own_commands().iter().map(|[name, ..]| code(&format!("/{name}"))).collect();
    let own =
        (!own.is_empty()).then(|| tr!("Skills and prompt commands: {}\n\n", "技能和提示词命令：{}\n\n", own.join(" ")));
    Ok(vec![show(format!("{commands}\n{}{mentions}", own.unwrap_or_default()))])
}

pub(super) fn mode(call: &Call, mode: Mode) -> Effects {
    call.session.iter().try_for_each(|session| call.agent.choose_mode(session, mode))?;
    let send = (!call.text.is_empty()).then(|| Effect::send(call.text.clone()));
    Ok([Effect::SetMode { mode }].into_iter().chain(send).collect())
}

pub(super) fn go_on(call: &Call) -> Effects {
    let (session, turns) = call.conversation()?;
    let stopped_in =
        |plan: &Plan| plan.status == PlanStatus::Paused && plan.runs.last() == turns.last().map(|turn| &turn.id);
    if call.agent.plan(&session.id)?.as_ref().is_some_and(stopped_in) {
        return plans::run(call, "");
    }
    Ok(vec![Effect::send(tr!("Continue.", "继续。"))])
}

pub(super) fn compact(call: &Call) -> Effects {
    Ok(vec![follow(call.agent.start_compact(call.conversation()?.0.id, call.text.clone())?)])
}

pub(super) fn permissions(call: &Call) -> Effects {
    let params = PermissionsParams { session_id: call.session.clone(), revoke: Some(call.words()) };
    let list = call.agent.permissions(params)?;
    if list.items.is_empty() || !call.text.is_empty() {
        return Ok(vec![show(escaped(&list.message))]);
    }
    let options =
        list.items.into_iter().map(|item| option(item.label, item.detail, format!("/permissions {}", item.id)));
    let title = tr!(
        "Emendo does these without asking. Choose one to take it back",
        "Emendo 做这些事时不再询问。选择一项即可收回"
    );
    Ok(vec![Effect::Pick { title, options: options.collect() }])
}

/// Does not read the settings, so that faulty ones can be opened and mended.
pub(super) fn settings(call: &Call) -> Effects {
    let path = Paths::locate()?.config_file;
    let create =
        || path.parent().map_or(Ok(()), emendo_store::make_private_folder).and_then(|()| File::create_new(&path));
    if let Some(Err(error)) = (!path.exists()).then(create) {
        return refuse(tr!("Cannot create {}: {}.", "无法创建 {}：{}。", path.display(), os_error(&error)));
    }
    Ok(vec![Effect::OpenFile { uri: call.agent.workspace.uri(&path) }])
}
