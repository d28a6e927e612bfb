//! The commands for permissions, trust and keys.

use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::{Result, bail};
use emendo_locale::tr;
use emendo_protocol::{Item, KeysParams, PermissionsParams, Request, Trust, TrustParams};

use crate::frame::align;
use crate::input::{is_attended, read_line};
use crate::style::{self, BOLD, DIM, PLAIN, paint};
use crate::terminal::{Terminal, answer};

impl Terminal {
    pub async fn permissions(&mut self, session_id: Option<String>, revoke: Vec<String>) -> Result<ExitCode> {
        self.show_items(Request::Permissions(PermissionsParams { session_id, revoke: Some(revoke) })).await
    }

    pub async fn key(&mut self, id: Option<String>, remove: bool) -> Result<ExitCode> {
        let key = match &id {
            None => None,
            Some(_) if remove => Some(String::new()),
            Some(id) => {
                let typed = if std::io::stdin().is_terminal() {
                    rpassword::prompt_password(tr!("Key for {id}: ", "{id} 的密钥："))?
                } else {
                    read_line().unwrap_or_default()
                };
                if typed.trim().is_empty() {
                    bail!(tr!(
                        "No key was given, so nothing was changed. `--remove` removes one.",
                        "没有输入密钥，因此未作更改。要删除密钥，请用 `--remove`。"
                    ));
                }
                Some(typed)
            }
        };
        self.show_items(Request::Keys(KeysParams { id, key })).await
    }

    pub async fn trust(&mut self, yes: bool, revoke: bool) -> Result<ExitCode> {
        let mut trust = self.request_trust(TrustParams { trusted: revoke.then_some(false), fingerprint: None }).await?;
        if !revoke && !trust.trusted && (yes || !trust.detail.is_empty()) {
            if !trust.detail.is_empty() {
                style::say(PLAIN, &trust.detail);
            }
            if !yes && !is_attended() {
                bail!(tr!(
                    "There is no terminal to ask on. To trust these files, run `emendo trust --yes`.",
                    "没有可供询问的终端。要信任这些文件，请运行 `emendo trust --yes`。"
                ));
            }
            if yes || self.input.confirm(&tr!("Trust this project?", "信任此项目吗？")).await == Some(true) {
                trust = self
                    .request_trust(TrustParams { trusted: Some(true), fingerprint: Some(trust.fingerprint) })
                    .await?;
            }
        }
        style::print(&paint(PLAIN, &(trust.message + "\n")))?;
        Ok(ExitCode::SUCCESS)
    }

    async fn request_trust(&self, params: TrustParams) -> Result<Trust> {
        Ok(answer!(Trust, self.request(Request::Trust(params)).await?))
    }

    async fn show_items(&self, request: Request) -> Result<ExitCode> {
        let list = answer!(Items, self.request(request).await?);
        style::print(&paint(PLAIN, &(list.message + "\n")))?;
        let cells = |item: &Item| {
            let label = if item.label == item.id { "" } else { &item.label };
            vec![paint(BOLD, &item.id), paint(PLAIN, label), paint(DIM, &item.detail)]
        };
        for line in align(&list.items.iter().map(cells).collect::<Vec<_>>()) {
            style::print(&format!("  {line}\n"))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
