//! Older formats, which LibreOffice turns into current ones.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use emendo_locale::tr;
use emendo_process::Outside;
use url::Url;

use crate::format::extension;
use crate::programs::Programs;
use crate::{Result, io_fault};

/// No macro runs, and no linked file or address is loaded.
const SETTINGS: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Security/Scripting">
<prop oor:name="DisableMacrosExecution" oor:op="fuse"><value>true</value></prop>
<prop oor:name="BlockUntrustedRefererLinks" oor:op="fuse"><value>true</value></prop>
</item>
</oor:items>
"#;

/// It works on a copy and with a profile of its own, so a LibreOffice that the user has open is not disturbed.
pub fn convert(path: &Path, bytes: &[u8], target: &str, programs: Programs) -> Result<PathBuf> {
    let scratch = programs.scratch;
    let mut command = programs.command(&Outside::LIBREOFFICE.find()?, scratch)?;
    let (profile, folder) = (scratch.join("profile"), scratch.join("converted"));
    let copy = scratch.join("document").with_extension(extension(path));
    fs::create_dir_all(profile.join("user")).map_err(io_fault)?;
    fs::write(profile.join("user").join("registrymodifications.xcu"), SETTINGS).map_err(io_fault)?;
    fs::write(&copy, bytes).map_err(io_fault)?;
    let profile = Url::from_file_path(&profile).map_err(|()| profile.display().to_string())?;
    command.arg(format!("-env:UserInstallation={profile}")).args(["--headless", "--norestore", "--convert-to", target]);
    command.arg("--outdir").arg(&folder).arg(&copy);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status().map_err(io_fault)?;
    // Its status is 0 after a failure too.
    Some(folder.join("document").with_extension(target)).filter(|converted| converted.is_file()).ok_or_else(|| {
        tr!(
            "LibreOffice cannot open it: it is damaged or has a password, or that part of LibreOffice is not installed. Save it as .{target}.",
            "LibreOffice 无法打开它：文件已损坏或有密码，或未安装 LibreOffice 的相应组件。请另存为 .{target}。"
        )
    })
}
