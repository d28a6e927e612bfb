//! Plugins: folders with a manifest, whose scripts in any language are tools and hooks.

mod backups;
mod claude;
mod display;
mod folder;
mod hooks;
mod manifest;
mod run;
mod shelf;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use emendo_config::{Choices, Config, Owner, Project, Switch, addon_name};
use emendo_locale::tr;
use emendo_process::Log;
use parking_lot::Mutex;

use crate::manifest::Files;

pub use hooks::{Hooks, Verdict};
pub use manifest::{Event, Hook, MANIFEST, Manifest, Tool, manifest_in};
pub use run::Printed;
pub use shelf::{Shelf, Source};

/// Begins the name of each plugin's tools: `plugin__PLUGIN__TOOL`.
pub const PREFIX: &str = "plugin__";

/// Each error is worded for the user.
pub type Result<T> = std::result::Result<T, String>;

pub struct Plugin {
    pub name: String,
    pub owner: Owner,
    pub folder: PathBuf,
    pub manifest: Manifest,
    /// Each setting's value: the user's, or else its default.
    pub settings: BTreeMap<String, String>,
    pub log: Log,
    /// The files that were trusted, if it is a project's.
    project: Option<Arc<Project>>,
    data: PathBuf,
    /// By shell script that has been run: its text, if it had to be mended.
    mended: Mutex<BTreeMap<String, Option<String>>>,
}

#[derive(Default)]
pub struct Plugins {
    pub on: Vec<Arc<Plugin>>,
    pub off: Vec<Arc<Plugin>>,
    /// Each name, with why it cannot be used.
    pub faults: Vec<(String, String)>,
}

impl Plugins {
    /// A trusted project's replaces the user's of the same name.
    pub fn read(config: &Config, choices: &Choices) -> Plugins {
        let own = Shelf::of(&config.paths).folders().map(|folder| (None, folder));
        let project = config
            .project
            .iter()
            .flat_map(|project| project.plugins().into_iter().map(|folder| (Some(project.clone()), folder)));
        let found = own.chain(project).filter(|(.., folder)| !file_name(folder).starts_with(['.', '_']));
        let by_name: BTreeMap<_, _> = found.map(|(project, folder)| (name_of(&folder), (project, folder))).collect();
        let mut plugins = Plugins::default();
        for (name, (project, folder)) in by_name {
            match Plugin::new(config, choices, project, folder) {
                Ok(plugin) if choices.is(Switch::Off, &plugin.key()) => plugins.off.push(plugin.into()),
                Ok(plugin) => plugins.on.push(plugin.into()),
                Err(why) => plugins.faults.push((name, why)),
            }
        }
        plugins
    }

    pub fn buttons(&self) -> Vec<emendo_protocol::Button> {
        self.on.iter().flat_map(|plugin| &plugin.manifest.buttons).map(|button| button.shown()).collect()
    }

    /// The names of the user's own that are not broken.
    pub fn own(&self) -> Vec<String> {
        let own = self.on.iter().chain(&self.off).filter(|plugin| plugin.owner == Owner::User);
        own.map(|plugin| plugin.name.clone()).collect()
    }

    /// Those of the plugins that are on, which can hold `commands`, `agents` and `skills`.
    pub fn folders(&self) -> Vec<PathBuf> {
        self.on.iter().map(|plugin| plugin.folder.clone()).collect()
    }
}

impl Plugin {
    /// One that is not installed.
    pub fn draft(config: &Config, folder: PathBuf) -> Result<Plugin> {
        Plugin::new(config, &Choices::default(), None, folder)
    }

    fn new(config: &Config, choices: &Choices, project: Option<Arc<Project>>, folder: PathBuf) -> Result<Plugin> {
        let (name, owner) = (name_of(&folder), project.as_ref().map_or(Owner::User, |project| project.owner()));
        let mut manifest = Manifest::read(&Files { folder: &folder, project: project.as_deref() })
            .map_err(|why| tr!("The plugin {name} cannot be used. {why}", "无法使用插件 {name}。{why}"))?;
        let id = format!("{PREFIX}{name}");
        for hook in &mut manifest.hooks {
            hook.is_off = choices.is(Switch::Off, &hook_key(&owner, &name, hook));
        }
        let chosen = choices.settings.get(&owner.key(&id));
        let settings = manifest.settings.iter().map(|(name, setting)| {
            (
                name.clone(),
                chosen.and_then(|chosen| chosen.get(name)).cloned().unwrap_or_else(|| setting.default_text()),
            )
        });
        Ok(Plugin {
            settings: settings.collect(),
            log: Log(owner.log(&config.paths, &id)),
            data: config.paths.data_dir.join("plugin-data").join(owner.key(&name)),
            name,
            owner,
            folder,
            manifest,
            project,
            mended: Mutex::default(),
        })
    }

    /// What the user's choices for it are stored under.
    pub fn key(&self) -> String {
        self.owner.key(&format!("{PREFIX}{}", self.name))
    }

    pub fn hook_key(&self, hook: &Hook) -> String {
        hook_key(&self.owner, &self.name, hook)
    }

    /// The values of the settings that its manifest calls secret.
    pub fn secrets(&self) -> impl Iterator<Item = &String> {
        self.settings.iter().filter(|(name, _)| self.manifest.settings[*name].secret).map(|(_, value)| value)
    }
}

/// By what the hook does, so that the choice does not pass to its neighbour when the manifest changes.
fn hook_key(owner: &Owner, plugin: &str, hook: &Hook) -> String {
    owner.key(&format!("{PREFIX}{plugin} {} [{}] {}", hook.on.name(), hook.scope(), hook.run.shown()))
}

fn file_name(folder: &Path) -> String {
    folder.file_name().unwrap_or_default().to_string_lossy().into()
}

fn name_of(folder: &Path) -> String {
    addon_name(&file_name(folder))
}
