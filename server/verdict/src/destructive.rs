//! Commands that are never run. Each harm completes "This command would".

use emendo_locale::{Phrase, tr};

use crate::command::{Call, Origin, Word};
use crate::files::{Place, has_drive, resolved};
use crate::inquiry::quoted;
use crate::wildcard::Wildcard;
use crate::{Dialect, among};

/// Folders at the top of a disk, without which the system does not start.
const SYSTEM: [&str; 15] = [
    "applications",
    "bin",
    "boot",
    "dev",
    "etc",
    "lib",
    "lib64",
    "library",
    "program files",
    "programdata",
    "sbin",
    "system",
    "usr",
    "var",
    "windows",
];
const HOMES: [&str; 2] = ["home", "users"];
const DISKS: [&str; 14] =
    ["sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "md", "dm-", "mapper/", "root", "block/", "nbd"];
/// Tests that make `find` pick some files and leave the rest.
const FIND_FILTERS: &str =
    "-name -iname -path -ipath -regex -iregex -empty -mtime -mmin -atime -ctime -newer -size -user -xtype -lname";

const DELETE: Phrase = Phrase("delete", "删除");

#[derive(PartialEq)]
enum Vital {
    System,
    Home,
}

pub fn harm(call: Call, place: Place) -> Option<String> {
    let program = call.program();
    let arguments = call.arguments();
    let has = |list: &str| arguments.iter().any(|argument| among(&argument.to_lowercase(), list));
    let is_windows = call.dialect == Dialect::PowerShell;
    let is_switch =
        |text: &str| is_windows && text.starts_with('/') && text[1..].split('/').all(|flag| flag.len() == 1);
    let mut operands: Vec<_> =
        call.words[1..].iter().filter(|word| !word.text.starts_with('-') && !is_switch(&word.text)).collect();
    operands.dedup_by(|a, b| matches!(a.origin, Origin::Glob(_)) && a.origin == b.origin);
    let is_recursive =
        arguments.iter().map(|argument| argument.to_lowercase()).any(|flag| match flag.strip_prefix('-') {
            Some(long) if long.starts_with('-') => long.len() > 1 && "-recursive".starts_with(long),
            Some(short) if is_windows => short.starts_with('r') || short == "fr",
            Some(short) => short.contains('r'),
            None => is_switch(&flag) && flag.contains("/s"),
        });
    let any_vital = |words: &[&Word], verb: Phrase| {
        words.iter().find(|word| vital(word, place).is_some()).map(|word| tr!("{verb} {}", "{verb}{}", described(word)))
    };
    let any_disk = |words: &[&Word]| words.iter().find_map(|word| overwriting(&word.text, place));
    let (last, but_last) =
        operands.split_last().map_or((&[][..], &[][..]), |(last, rest)| (std::slice::from_ref(last), rest));
    match program.as_str() {
        _ if is_windows && has("-whatif") => None,
        name if name == "rm" || (is_windows && among(name, "remove-item ri rd rmdir del erase")) => {
            operands.retain(|word| {
                is_recursive || among(written(word).rsplit(['/', '\\']).next().unwrap_or_default(), "* *.*")
            });
            any_vital(&operands, DELETE)
        }
        "find" if (has("-delete") || (has("-exec -execdir") && has("rm /bin/rm shred"))) && !has(FIND_FILTERS) => {
            let here = Word::literal(".");
            let words = call.words[1..].iter().skip_while(|word| among(&word.text, "-H -L -P"));
            let roots: Vec<_> = words.take_while(|word| !word.text.starts_with('-')).collect();
            any_vital(&if roots.is_empty() { vec![&here] } else { roots }, DELETE)
        }
        "rsync" if arguments.iter().any(|flag| flag.starts_with("--del")) && !has("-n --dry-run") => {
            // Without the slash, only the folder of the source's name is replaced.
            any_vital(last, DELETE).filter(|_| but_last.iter().any(|source| source.text.ends_with('/')))
        }
        "mv" if !has("-t") => any_vital(but_last, Phrase("move away", "移走")),
        "chmod" | "chown" | "chgrp" if is_recursive => {
            operands.retain(|word| vital(word, place) == Some(Vital::System));
            any_vital(&operands, Phrase("change who may use", "改变谁能使用"))
        }
        "dd" => arguments.iter().find_map(|argument| overwriting(argument.strip_prefix("of=")?, place)),
        "cp" => any_disk(last),
        "wipefs" if has("-a -af -fa --all -o --offset") => any_disk(&operands),
        "sgdisk" if has("-z --zap --zap-all -o --clear") => any_disk(&operands),
        "parted" if has("mklabel mktable rm") => any_disk(&operands),
        "cryptsetup" if has("luksformat erase lukserase") => any_disk(&operands),
        name if among(name, "blkdiscard mke2fs mkswap shred tee")
            || name.starts_with("mkfs")
            || name.starts_with("newfs") =>
        {
            any_disk(&operands)
        }
        "diskutil" if has("erasedisk erasevolume zerodisk randomdisk secureerase partitiondisk reformat") => {
            Some(tr!("erase a disk", "抹除磁盘"))
        }
        "format" if arguments.iter().any(|argument| has_drive(argument)) => Some(tr!("format a drive", "格式化驱动器")),
        "format-volume" | "clear-disk" | "remove-partition" => Some(tr!("erase a disk", "抹除磁盘")),
        _ => None,
    }
}

/// The harm in writing to `name`.
pub fn overwriting(name: &str, place: Place) -> Option<String> {
    let is_disk = match &components(name, place)[..] {
        [dev, device @ ..] if dev == "dev" => DISKS.iter().any(|disk| device.join("/").starts_with(disk)),
        [device] => device.starts_with("physicaldrive"),
        _ => false,
    };
    is_disk.then(|| tr!("overwrite the disk {}", "覆写磁盘 {}", quoted(name)))
}

fn written(word: &Word) -> &str {
    if let Origin::Glob(pattern) = &word.origin { pattern } else { &word.text }
}

fn described(word: &Word) -> String {
    tr!(
        "a whole drive, system folder or home folder ({})",
        "整个驱动器、系统文件夹或主目录（{}）",
        quoted(written(word))
    )
}

/// What `word` is, or is all the content of.
fn vital(word: &Word, place: Place) -> Option<Vital> {
    let name = written(word);
    if name.is_empty() || word.origin == Origin::Unknown {
        return None;
    }
    let is_pattern = word.origin != Origin::Literal || place.dialect == Dialect::PowerShell;
    let home = place.scope.home().map(|home| [home.to_owned(), resolved(home)]).into_iter().flatten();
    let homes: Vec<_> = home.map(|home| components(&home.to_string_lossy(), place)).collect();
    // A symlink is followed only if something comes after it.
    let (folder, leaf) = name.rsplit_once('/').unwrap_or((".", name));
    let real =
        place.locate(&format!("{folder}/")).map(|folder| resolved(&folder).join(leaf).to_string_lossy().into_owned());
    [Some(name), real.as_deref()].into_iter().flatten().find_map(|name| {
        let mut path = components(name, place);
        while is_pattern && path.last().is_some_and(|last| among(last, "* ** *.* .*")) {
            path.pop();
        }
        let is = |part: &String, known: &str| part == known || (is_pattern && Wildcard::of(part).matches(known));
        let holds =
            |home: &Vec<String>| path.len() <= home.len() && path.iter().zip(home).all(|(part, known)| is(part, known));
        match &path[..] {
            [] => Some(Vital::System),
            [top] if SYSTEM.iter().chain(&HOMES).any(|known| is(top, known)) => Some(Vital::System),
            [top, inner] if (top == "usr" && among(inner, "bin lib")) || (top == "windows" && inner == "system32") => {
                Some(Vital::System)
            }
            [top, drive] if top == "mnt" && drive.len() == 1 => Some(Vital::System),
            [top] if top == "root" => Some(Vital::Home),
            [top, _] if HOMES.contains(&top.as_str()) => Some(Vital::Home),
            _ => homes.iter().any(holds).then_some(Vital::Home),
        }
    })
}

/// The lower-case names from the top of the disk down to `name`. It goes by text, so as to work for the paths of any system.
fn components(name: &str, place: Place) -> Vec<String> {
    let is_absolute = name.starts_with(['/', '\\']) || has_drive(name);
    let path = if is_absolute { name.into() } else { format!("{}/{name}", place.folder.display()) };
    let mut names = Vec::new();
    for name in path.trim_start_matches(r"\\?\").to_lowercase().split(['/', '\\']) {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()),
            drive if has_drive(drive) => names.clear(),
            name => names.push(name.to_owned()),
        }
    }
    names
}
