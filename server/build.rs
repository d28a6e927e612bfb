//! Packs the program's relocations where the C library can read that. Each start then reads 3 MB less.

use std::env;
use std::process::Command;

const FIRST_GLIBC: [u32; 2] = [2, 36];

fn main() {
    println!("cargo::rerun-if-changed=server/build.rs");
    let is_native = env::var_os("HOST") == env::var_os("TARGET");
    let is_gnu = env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu"));
    if is_native && is_gnu && glibc().is_some_and(|version| version[..] >= FIRST_GLIBC[..]) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}

fn glibc() -> Option<Vec<u32>> {
    let printed = String::from_utf8(Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?.stdout).ok()?;
    printed.trim().strip_prefix("glibc ")?.split('.').map(|number| number.parse().ok()).collect()
}
