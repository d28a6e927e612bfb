//! The Ollama that Emendo runs: started by the first process that needs it, and shared with the others.

use std::fs::{self, File};
use std::net::{Ipv4Addr, TcpListener};
use std::time::{Duration, Instant};

use emendo_config::{BaseUrl, Config};
use emendo_locale::{Phrase, tr};
use emendo_model::http::{self, reqwest::Client};
use emendo_process::Lease;
use tokio::process::Command;
use tokio::time::sleep;

use crate::error::{Error, WRITE, cannot, last_lines};
use crate::folders::Folders;
use crate::install;

const PORT_FILE: &str = "ollama.port";
/// Ollama looks for graphics cards before it answers.
const START_TIMEOUT: Duration = Duration::from_secs(120);
const ANSWER_TIMEOUT: Duration = Duration::from_secs(20);
const POLL: Duration = Duration::from_millis(20);

pub(crate) struct Server {
    pub base: BaseUrl,
    pub client: Client,
    _lease: Lease,
}

impl Server {
    pub async fn acquire(config: &Config) -> Result<Server, Error> {
        let folders = Folders::of(config);
        let _starting = loop {
            match folders.try_lock("start.lock")? {
                Some(lock) => break lock,
                None => sleep(POLL).await,
            }
        };
        match Server::join(&folders).await {
            Some(server) => Ok(server),
            None => Server::start(config, &folders).await,
        }
    }

    async fn join(folders: &Folders) -> Option<Server> {
        let lease = Lease::join(&folders.root).ok()?;
        let port = fs::read_to_string(folders.root.join(PORT_FILE)).ok()?.parse().ok()?;
        let server = Server::at(port, lease).ok()?;
        server.answers().await.then_some(server)
    }

    async fn start(config: &Config, folders: &Folders) -> Result<Server, Error> {
        let program = install::find_ollama(config).ok_or_else(|| {
            Error::Failed(tr!(
                "Ollama, which runs the local model, is gone. Run `emendo setup`.",
                "找不到用来运行本地模型的 Ollama。请运行 `emendo setup`。"
            ))
        })?;
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
            .and_then(|listener| listener.local_addr())
            .map_err(cannot(Phrase("find a free port for", "找到空闲端口来启动"), &program))?
            .port();
        let (port_file, log_file) = (folders.root.join(PORT_FILE), folders.root.join("ollama.log"));
        fs::write(&port_file, port.to_string()).map_err(cannot(WRITE, &port_file))?;
        let log = File::create(&log_file).map_err(cannot(WRITE, &log_file))?;
        let errors = log.try_clone().map_err(cannot(WRITE, &log_file))?;
        let (lease, mut child) = Lease::spawn(&folders.root, &program, |command| {
            configure(command.stdout(log).stderr(errors), config, folders, port);
        })
        .map_err(cannot(Phrase("start", "启动"), &program))?;

        let (server, deadline) = (Server::at(port, lease)?, Instant::now() + START_TIMEOUT);
        while !server.answers().await {
            if Instant::now() > deadline
                || child.try_wait().map_err(cannot(Phrase("watch", "监视"), &program))?.is_some()
            {
                let said = last_lines(&fs::read(&log_file).unwrap_or_default());
                return Err(Error::Failed(tr!(
                    "Ollama did not start. {} ends:\n{said}",
                    "Ollama 未能启动。{} 的结尾是：\n{said}",
                    log_file.display()
                )));
            }
            sleep(POLL).await;
        }
        Ok(server)
    }

    fn at(port: u16, lease: Lease) -> Result<Server, Error> {
        let base = BaseUrl::loopback(port, "");
        let client = http::direct_client(&base).map_err(|error| Error::Failed(http::root_cause(error)))?;
        Ok(Server { base, client, _lease: lease })
    }

    async fn answers(&self) -> bool {
        http::ask(self.client.get(self.base.join("/api/version").url().clone()), ANSWER_TIMEOUT).await.is_some()
    }
}

fn configure(command: &mut Command, config: &Config, folders: &Folders, port: u16) {
    install::inherit_all_but_keys(command, config);
    command
        .arg("serve")
        .current_dir(&folders.root)
        // Ollama writes a key pair and its settings under the home folder.
        .env(if cfg!(windows) { "USERPROFILE" } else { "HOME" }, &folders.root)
        .env("OLLAMA_HOST", format!("127.0.0.1:{port}"))
        .env("OLLAMA_MODELS", &folders.models)
        .env("OLLAMA_NO_CLOUD", "1")
        // Unloading also drops the prompt cache, which takes minutes to refill on a CPU.
        .env("OLLAMA_KEEP_ALIVE", config.environment.get("OLLAMA_KEEP_ALIVE").unwrap_or("30m"))
        .env_remove("OLLAMA_ORIGINS");
}
