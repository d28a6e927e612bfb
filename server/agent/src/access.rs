//! The settings that a turn runs under, and the requests that manage trust, grants and keys.

use emendo_config::{Config, Project, Standing};
use emendo_permissions::{Answer, Grants, Question, User};
use emendo_protocol::{EventBody, Item, Items, KeysParams, PermissionsParams, Response, Trust, TrustParams};

use crate::turn::Turn;
use crate::{Agent, Result, refuse};

impl Turn {
    /// The user's settings, with the project's if it is trusted. Read afresh for each turn.
    pub(crate) async fn settings(&self, user: &dyn User) -> Result<Config> {
        let mut config = Config::load()?;
        if let Err(error) = self.add_project(&mut config, user).await {
            self.notice(format!("This project's own settings are not used. {error}"));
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
            Standing::Unasked => "Trust this project? Its own settings can let commands run without asking you.",
            Standing::Changed => {
                "This project's own settings have changed since you were asked. Trust them as they are now?"
            }
        };
        let choices = vec![(Answer::Allow, "Trust".into()), (Answer::Decline, "Do not trust".into())];
        let asked = user.ask(Question { title: title.into(), detail: project.describe(), choices });
        match self.cancel.run_until_cancelled(asked).await {
            None => Ok(()),
            // Approving what a turn does is not trusting what a stranger wrote.
            Some(Answer::Approved | Answer::Unattended) => {
                refuse("`emendo trust` shows them, and lets you trust them.")
            }
            Some(answer) => {
                project.decide(&config.paths, answer == Answer::Allow)?;
                if answer == Answer::Allow { Ok(config.add_project(&project)?) } else { Ok(()) }
            }
        }
    }
}

impl Agent {
    pub(crate) fn permissions(&self, PermissionsParams { session_id, revoke }: PermissionsParams) -> Result<Response> {
        self.check_session(session_id.as_deref())?;
        let grants = Grants::new(self.store.clone(), self.workspace.root(), session_id.clone());
        let status = grants.status()?;
        for id in revoke.iter().flatten() {
            if !grants.revoke(id)? {
                return refuse(format!("Nothing with the id {id} is allowed here. List the permissions again."));
            }
        }
        if let Some((session, text)) = session_id.zip(Some(grants.status()?)).filter(|(_, text)| *text != status) {
            self.emitter.emit(&session, EventBody::PermissionStatus { text });
        }
        let items = grants.items()?;
        let message = match (revoke.is_some_and(|ids| !ids.is_empty()), items.is_empty()) {
            (true, _) => "Emendo will ask about that again.",
            (false, true) => "You have allowed nothing here beyond the defaults and your settings.",
            (false, false) => "Emendo does these without asking.",
        };
        Ok(Response::Items(Items { items, message: message.into() }))
    }

    pub(crate) fn trust(&self, TrustParams { trusted, fingerprint }: TrustParams) -> Result<Response> {
        let (mut config, project) = (Config::load()?, Project::read(&self.workspace.root())?);
        if let Some(trusted) = trusted {
            if trusted && fingerprint.as_deref() != Some(project.fingerprint()) {
                return refuse("The project's settings have changed since they were shown. Look at them again.");
            } else if trusted {
                config.add_project(&project)?;
            }
            project.decide(&config.paths, trusted)?;
        }
        let trusted = matches!(project.standing(&config.paths), Standing::Trusted);
        let message = match (project.is_empty(), trusted) {
            (true, _) => "This project has no settings of its own, so there is nothing to trust.",
            (false, true) => "This project is trusted, until its settings change.",
            (false, false) => "This project is not trusted, so its own settings are not used.",
        };
        let detail = if project.is_empty() { String::new() } else { project.describe() };
        Ok(Response::Trust(Trust {
            trusted,
            message: message.into(),
            detail,
            fingerprint: project.fingerprint().into(),
        }))
    }

    pub(crate) async fn keys(&self, KeysParams { id, key }: KeysParams) -> Result<Response> {
        // The keychain blocks, and may ask the user to unlock it.
        let change = move || -> Result<Items> {
            let message = match (id, key) {
                (Some(id), Some(key)) => {
                    Config::load()?.set_key(&id, &key)?;
                    format!(
                        "The key for {id} is {} the keychain.",
                        if key.trim().is_empty() { "no longer in" } else { "in" }
                    )
                }
                (None, None) => "A key in the environment comes before one in the keychain.".into(),
                _ => return refuse("Give both the id and the key."),
            };
            let item = |status: emendo_config::KeyStatus| Item {
                label: status.id.clone(),
                id: status.id,
                detail: status.source,
            };
            Ok(Items { items: Config::load()?.keys().into_iter().map(item).collect(), message })
        };
        let items = tokio::task::spawn_blocking(change).await.unwrap_or(Err(crate::Error::Panicked))?;
        self.connection.lock().await.take();
        Ok(Response::Items(items))
    }
}
