//! The families of languages, and which one a file is in.

use std::path::Path;
use std::sync::LazyLock;

use foldhash::HashMap;

use crate::names::is_among;

/// Languages whose files can use each other's definitions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Family {
    C,
    CSharp,
    Go,
    Jvm,
    Lua,
    Php,
    Python,
    Ruby,
    Rust,
    Script,
    Shell,
    Swift,
    /// Source code for which there is no grammar.
    Other,
}

const EXTENSIONS: &[(Family, &str)] = &[
    (Family::Python, "py pyi pyw pyx"),
    (Family::Script, "js jsx mjs cjs ts tsx mts cts vue svelte astro"),
    (Family::Rust, "rs"),
    (Family::Go, "go"),
    (Family::C, "c h cc cpp cxx hh hpp hxx inl ipp cu cuh m mm"),
    (Family::Jvm, "java kt kts scala groovy"),
    (Family::CSharp, "cs razor cshtml"),
    (Family::Ruby, "rb rake erb"),
    (Family::Php, "php"),
    (Family::Lua, "lua"),
    (Family::Swift, "swift"),
    (Family::Shell, "sh bash zsh"),
    (Family::Other, "dart zig ex exs erl hs ml clj fs vb jl nim r pl ps1 sql proto el vim"),
];

/// What a family imports besides source code.
const ASSETS: [(Family, &str); 2] = [(Family::Script, "css scss less html htm json"), (Family::C, "inc")];

impl Family {
    /// `None` for what is not source code.
    pub fn of(path: &Path) -> Option<Self> {
        Self::by_extension(path.extension()?.to_str()?)
    }

    /// Those of all source code, in lower case.
    pub fn extensions() -> impl Iterator<Item = &'static str> {
        EXTENSIONS.iter().flat_map(|(_, list)| list.split(' '))
    }

    fn by_extension(extension: &str) -> Option<Self> {
        static KNOWN: LazyLock<HashMap<&str, Family>> = LazyLock::new(|| {
            EXTENSIONS.iter().flat_map(|&(family, list)| list.split(' ').map(move |it| (it, family))).collect()
        });
        KNOWN.get(extension).or_else(|| KNOWN.get(&*extension.to_ascii_lowercase())).copied()
    }

    /// The family whose imports can mean a file with this extension.
    pub(crate) fn importing(extension: &str) -> Option<Self> {
        let of_asset = || ASSETS.iter().find(|(_, list)| is_among(list, extension)).map(|(family, _)| *family);
        Self::by_extension(extension).or_else(of_asset).filter(|family| !matches!(family, Self::Swift | Self::Other))
    }

    /// A name from another file must be imported before it can be used.
    pub fn needs_imports(self) -> bool {
        matches!(self, Self::Python | Self::Rust | Self::Script)
    }

    /// The files of a folder see each other's definitions.
    pub fn shares_folder(self) -> bool {
        matches!(self, Self::Go | Self::Jvm | Self::CSharp | Self::Swift | Self::Php)
    }

    /// A method can name its siblings without `self` or `this`.
    pub fn implies_self(self) -> bool {
        matches!(self, Self::C | Self::CSharp | Self::Jvm | Self::Ruby | Self::Swift)
    }

    /// Whether the line holds only a comment.
    pub fn is_comment(self, line: &str) -> bool {
        let line = line.trim_start();
        match self {
            Self::Python | Self::Ruby | Self::Shell => line.starts_with("# "),
            Self::Lua => line.starts_with("-- "),
            Self::Other => false,
            _ => line.starts_with("//") || line.starts_with("* ") || (line.starts_with("/*") && !line.contains("*/")),
        }
    }
}
