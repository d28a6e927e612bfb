//! The settings that a turn runs under, and the requests that manage trust, grants and keys.

use emendo_config::{Config, Project, Standing};
use emendo_locale::tr;
use emendo_permissions::{Answer, Grants, Question, User};
use emendo_protocol::{EventBody, Item, Items, KeysParams, PermissionsParams, Response, Trust, TrustParams};

use crate::instructions::trust;
use crate::turn::Turn;
use crate::{Agent, Result, refuse};

impl Turn {
    /// The user's settings, with the project's if it is trusted. Read afresh for each turn.
    pub(crate) async fn settings(&self, user: &dyn User) -> Result<Config> {
        let mut config = Config::load()?;
        if let Err(error) = self.add_project(&mut config, user).await {
            self.notice(tr!("This project's own settings are not used. {error}", "未使用此项目自带的设置。{error}"));
        }
        config.permissions.network &= !self.agent.offline;
        Ok(config)
    }

    async fn add_project(&self, config: &mut Config, user: &dyn User) -> Result<()> {
        let project = Project::read(&self.agent.workspace.root())?;
        let title = match project.standing(&config.paths) {
            _ if project.is_empty() => return Ok(()),
            Standing::Trusted => return Ok(config.add_project(&project)?),
            Standing::Refused => return Ok(()),
            Standing::Unasked => tr!(
                "Trust this project? Its own settings can let commands run without asking you.",
                "信任此项目吗？它自带的设置可以让命令不经询问就运行。"
            ),
            Standing::Changed => {
                tr!(
                    "This project's own settings have changed since you were asked. Trust them as they are now?",
                    "上次询问之后，此项目自带的设置有改动。信任现在的设置吗？"
                )
            }
        };
        match self.ask_for_trust(&project, config, title, project.describe(), user).await? {
            Some(true) => Ok(config.add_project(&project)?),
            None if !self.cancel.is_cancelled() => refuse(tr!(
                "`emendo trust` shows them, and lets you trust them.",
                "运行 `emendo trust` 可以查看并信任它们。"
            )),
            _ => Ok(()),
        }
    }

    /// Records the answer. `None` if the user gave none.
    pub(crate) async fn ask_for_trust(
        &self,
        project: &Project,
        config: &Config,
        title: String,
        detail: String,
        user: &dyn User,
    ) -> Result<Option<bool>> {
        let choices = vec![(Answer::Allow, tr!("Trust", "信任")), (Answer::Decline, tr!("Do not trust", "不信任"))];
        let trusts = match self.cancel.run_until_cancelled(user.ask(Question { title, detail, choices })).await {
            // Approving what a turn does is not trusting what a stranger wrote.
            None | Some(Answer::Approved | Answer::Unattended) => return Ok(None),
            Some(answer) => answer == Answer::Allow,
        };
        project.decide(&config.paths, trusts)?;
        if !trusts {
            self.notice(trust::remark(Some(false)));
        }
        Ok(Some(trusts))
    }
}

impl Agent {
    pub(crate) fn permissions(&self, PermissionsParams { session_id, revoke }: PermissionsParams) -> Result<Items> {
        self.check_session(session_id.as_deref())?;
        let grants = Grants::new(self.store.clone(), self.workspace.root(), session_id.clone());
        let status = grants.status()?;
        for id in revoke.iter().flatten() {
            if !grants.revoke(id)? {
                return refuse(tr!(
                    "Nothing with the id {id} is allowed here. List the permissions again.",
                    "这里没有 id 为 {id} 的授权。请重新列出权限。"
                ));
            }
        }
        if let Some((session, text)) = session_id.zip(Some(grants.status()?)).filter(|(_, text)| *text != status) {
            self.emitter.emit(&session, EventBody::PermissionStatus { text });
        }
        let items = grants.items()?;
        let message = match (revoke.is_some_and(|ids| !ids.is_empty()), items.is_empty()) {
            (true, _) => tr!("Emendo will ask about that again.", "Emendo 以后会再次询问。"),
            (false, true) => tr!(
                "You have allowed nothing here beyond the defaults and your settings.",
                "除默认规则和你的设置之外，这里没有其他授权。"
            ),
            (false, false) => tr!("Emendo does these without asking.", "以下操作 Emendo 不再询问。"),
        };
        Ok(Items { items, message })
    }

    pub(crate) fn trust(&self, TrustParams { trusted, fingerprint }: TrustParams) -> Result<Response> {
        let (mut config, project) = (Config::load()?, Project::read(&self.workspace.root())?);
        let instructions = self.project_instructions(&config);
        if let Some(trusted) = trusted {
            if trusted && fingerprint.as_deref() != Some(project.fingerprint()) {
                return refuse(tr!(
                    "The project's settings have changed since they were shown. Look at them again.",
                    "项目设置在显示之后又有改动。请重新查看。"
                ));
            } else if trusted {
                config.add_project(&project)?;
            }
            project.decide(&config.paths, trusted)?;
        }
        let answer = self.trust_answer(&config);
        let trusted = if project.is_empty() {
            answer == Some(true)
        } else {
            project.standing(&config.paths) == Standing::Trusted
        };
        let files = Some(instructions).filter(|files| !files.is_empty());
        let files = files.map(|files| tr!("Rules, skills and commands: {files}", "规则、技能和命令：{files}"));
        // A refusal can be taken back even where nothing is left to trust.
        let refusal = (project.is_empty() && answer == Some(false)).then(|| trust::remark(answer));
        let settings = (!project.is_empty()).then(|| project.describe());
        let detail = [settings, files.or(refusal)].into_iter().flatten().collect::<Vec<_>>().join("\n");
        let message = match (project.is_empty(), trusted) {
            _ if detail.is_empty() && Project::last_answer(&self.workspace.root(), &config.paths).is_none() => tr!(
                "This project has no settings or rules of its own, so there is nothing to trust.",
                "此项目没有自带的设置或规则，无需信任。"
            ),
            (true, true) => tr!("This project is trusted.", "已信任此项目。"),
            (true, false) => tr!("This project is not trusted.", "未信任此项目。"),
            (false, true) => {
                tr!("This project is trusted, until its settings change.", "已信任此项目，直到其设置发生改动。")
            }
            (false, false) => tr!(
                "This project is not trusted, so its own settings are not used.",
                "未信任此项目，因此不使用它自带的设置。"
            ),
        };
        Ok(Response::Trust(Trust { trusted, message, detail, fingerprint: project.fingerprint().into() }))
    }

    pub(crate) async fn keys(&self, KeysParams { id, key }: KeysParams) -> Result<Response> {
        // The keychain blocks, and may ask the user to unlock it.
        let change = move || -> Result<Items> {
            let message = match (id, key) {
                (Some(id), Some(key)) => {
                    Config::load()?.set_key(&id, &key)?;
                    if key.trim().is_empty() {
                        tr!("The key for {id} is no longer in the keychain.", "已从钥匙串中删除 {id} 的密钥。")
                    } else {
                        tr!("The key for {id} is in the keychain.", "{id} 的密钥已存入钥匙串。")
                    }
                }
                (None, None) => tr!(
                    "A key in the environment comes before one in the keychain.",
                    "环境变量中的密钥优先于钥匙串中的密钥。"
                ),
                _ => return refuse(tr!("Give both the id and the key.", "请同时提供 id 和密钥。")),
            };
            let item = |status: emendo_config::KeyStatus| Item {
                label: status.id.clone(),
                id: status.id,
                detail: status.source,
            };
            Ok(Items { items: Config::load()?.keys().into_iter().map(item).collect(), message })
        };
        let items = tokio::task::spawn_blocking(change).await.unwrap_or(Err(crate::Error::Panicked))?;
        self.connections.clear();
        Ok(Response::Items(items))
    }
}
