//! Tells the ignored files that people write, such as `.env`, from those that builds and tests write.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use bstr::ByteSlice;

use crate::tree::Stamp;

/// More such files than this in one folder are data.
pub const FILES_IN_A_FOLDER: usize = 200;
const FILE_BYTES: u64 = 1_000_000;
const HEAD_BYTES: u64 = 1024;

/// A whole name, or what follows a dot in one.
const GENERATED: &str = "o obj a lib so dylib dll exe pdb ilk d lo la gch pch o.cmd rlib rmeta class jar beam hi elc \
    pyc pyo wasm map min.js min.css bundle.js d.ts tsbuildinfo eslintcache stylelintcache cache \
    log out err pid tmp swp swo lock sum stamp ds_store \
    coverage lcov lcov.info cov cover coverprofile gcov gcda gcno prof profraw trx \
    aux toc lof lot fls fdb_latexmk bbl blg bcf run.xml nav snm idx ind ilg \
    coverage.xml coverage.json coverage.txt coverage.html junit.xml report.xml test-results.xml rspec_status \
    package-lock.json pnpm-lock.yaml compile_commands.json cmakecache.txt config.status ninja ninja_log tags";
/// What a compiler makes, and from what.
const COMPILED: [(&str, &str); 6] = [
    ("js", "ts tsx jsx coffee"),
    ("mjs", "mts"),
    ("cjs", "cts"),
    ("css", "scss sass less styl"),
    ("html", "md rmd qmd adoc pug"),
    ("c", "pyx y l"),
];
const PRIVATE_WORDS: [&str; 3] = ["env", "envrc", "local"];
/// These may be binary.
const KEYS: &str = "pem key p12 pfx jks keystore";
const DATABASES: &str = "db sqlite sqlite3";
const GENERATED_MARKS: [&str; 2] = ["@generated", "do not edit"];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Generated,
    /// Programs write it, but it may be the only copy of its data.
    Database,
    /// Named like private settings or a key.
    Private,
    /// Anything else. A new one may well be output, but one that is already there may be the user's only copy.
    Unknown,
}

impl Kind {
    /// `pattern` is the line that ignores the file. `has` tells whether a name is in the same folder.
    pub fn of(name: &str, pattern: &str, has: impl Fn(&str) -> bool) -> Kind {
        let lowercase = name.to_lowercase();
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        let sources = COMPILED.iter().find(|(output, _)| *output == extension).map(|(_, sources)| sources);
        let is_beside_source = || {
            has(&format!("{name}.in"))
                || sources.is_some_and(|sources| sources.split(' ').any(|source| has(&format!("{stem}.{source}"))))
        };
        let has_private_word = name.contains('.') && lowercase.split('.').any(|word| PRIVATE_WORDS.contains(&word));
        if ends_in(&lowercase, GENERATED) || lowercase.contains(".log.") || is_beside_source() {
            Kind::Generated
        } else if ends_in(&lowercase, DATABASES) {
            Kind::Database
        } else if has_private_word || ends_in(&lowercase, KEYS) {
            Kind::Private
        } else if sources.is_some() && pattern.ends_with(&format!("*.{extension}")) {
            Kind::Generated
        } else {
            Kind::Unknown
        }
    }

    /// Whether the content bears out that a person wrote the file.
    pub fn is_handwritten(self, path: &Path, stamp: &Stamp) -> bool {
        if stamp.symlink {
            return self == Kind::Private;
        }
        let mut head = Vec::new();
        if stamp.size > FILE_BYTES
            || File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head)).is_err()
        {
            return false;
        }
        let is_text = !head.contains(&0) || head.starts_with(b"\xff\xfe") || head.starts_with(b"\xfe\xff");
        if self == Kind::Private {
            return is_text || ends_in(&path.to_string_lossy().to_lowercase(), KEYS);
        }
        let is_marked = |line: &[u8]| GENERATED_MARKS.iter().any(|mark| line.to_ascii_lowercase().contains_str(mark));
        is_text && !head.lines().take(3).any(is_marked)
    }
}

fn ends_in(name: &str, endings: &str) -> bool {
    let is_whole = |rest: &str| rest.is_empty() || rest.ends_with('.');
    endings.split(' ').any(|ending| name.strip_suffix(ending).is_some_and(is_whole))
}
