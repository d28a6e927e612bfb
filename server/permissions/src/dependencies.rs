//! Where package managers keep the source of a project's dependencies, outside the project.

use std::env;
use std::path::{Path, PathBuf};

use emendo_workspace::real_path;

use crate::folders::entries;

/// A project's manifests are looked for in its folder and in this many of the folders in that.
const MAX_SUBFOLDERS: usize = 100;

struct Ecosystem {
    /// Endings of the names of files that mark a project as using it.
    manifests: &'static [&'static str],
    /// Each is a variable that names a folder, that folder's usual place from home, and a path in it.
    folders: &'static [(&'static str, &'static str, &'static str)],
    /// Names that mark a folder of its packages, wherever that is.
    marks: &'static [&'static str],
}

const ECOSYSTEMS: &[Ecosystem] = &[
    Ecosystem {
        manifests: &["Cargo.toml"],
        folders: &[
            ("CARGO_HOME", ".cargo", "registry/src"),
            ("CARGO_HOME", ".cargo", "git/checkouts"),
            ("RUSTUP_HOME", ".rustup", "toolchains"),
        ],
        marks: &[],
    },
    Ecosystem {
        manifests: &["go.mod"],
        folders: &[("GOMODCACHE", "go/pkg/mod", ""), ("GOPATH", "go", "pkg/mod")],
        marks: &[],
    },
    Ecosystem {
        manifests: &["pyproject.toml", "requirements.txt", "Pipfile", "environment.yml", ".py"],
        folders: &[],
        marks: &["site-packages", "dist-packages"],
    },
    Ecosystem { manifests: &["package.json"], folders: &[], marks: &["node_modules"] },
    Ecosystem {
        manifests: &["pom.xml", ".gradle", ".gradle.kts"],
        folders: &[("", ".m2", "repository"), ("GRADLE_USER_HOME", ".gradle", "caches/modules-2")],
        marks: &[],
    },
    Ecosystem {
        manifests: &[".csproj", ".sln", ".slnx"],
        folders: &[("NUGET_PACKAGES", ".nuget/packages", "")],
        marks: &[],
    },
    Ecosystem { manifests: &["Gemfile"], folders: &[("GEM_HOME", ".gem", "gems"), ("", ".gem", "ruby")], marks: &[] },
    Ecosystem {
        manifests: &["CMakeLists.txt", "meson.build", ".c", ".cpp"],
        folders: &[("", "/usr/include", ""), ("", "/usr/local/include", "")],
        marks: &[],
    },
];

#[derive(Default)]
pub(crate) struct Dependencies {
    folders: Vec<PathBuf>,
    marks: Vec<&'static str>,
}

impl Dependencies {
    pub fn of(roots: &[PathBuf]) -> Self {
        let top: Vec<PathBuf> = roots.iter().flat_map(|root| entries(root)).collect();
        let below = top.iter().filter(|path| path.is_dir()).take(MAX_SUBFOLDERS).flat_map(|folder| entries(folder));
        let names: Vec<String> = below.chain(top.clone()).map(|path| path.to_string_lossy().into_owned()).collect();
        let mut found = Self::default();
        for ecosystem in ECOSYSTEMS {
            if ecosystem.manifests.iter().any(|manifest| names.iter().any(|name| name.ends_with(manifest))) {
                found.marks.extend(ecosystem.marks);
                found.folders.extend(ecosystem.folders.iter().filter_map(|(variable, usual, inner)| {
                    let named = Some(variable).filter(|name| !name.is_empty()).and_then(env::var_os).map(PathBuf::from);
                    let base =
                        named.filter(|folder| folder.is_absolute()).or_else(|| Some(env::home_dir()?.join(usual)))?;
                    Some(real_path(&base.join(inner)))
                }));
            }
        }
        found
    }

    pub fn hold(&self, path: &Path) -> bool {
        self.folders.iter().any(|folder| path.starts_with(folder))
            || path.iter().any(|name| self.marks.iter().any(|mark| name == *mark))
    }
}
