use std::fs;
use std::io::Write;
use std::path::PathBuf;

use emendo_packages::Package;
use emendo_workspace::real_path;
use tempfile::TempDir;

/// A home folder, with a project in `app`.
struct Home(TempDir);

impl Home {
    fn new(files: &[(&str, &str)]) -> Self {
        let home = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| home.write(name, text.as_bytes()));
        home
    }

    fn path(&self, name: &str) -> PathBuf {
        real_path(self.0.path()).join(name)
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn find(&self, name: &str) -> Vec<Package> {
        emendo_packages::find(&self.path("app"), name, &|name| match name {
            "HOME" | "USERPROFILE" | "APPDATA" => Some(self.path("")),
            "PATH" => {
                let folders = ["WindowsApps", "pyenv/shims", "usr/bin", "Python312"].map(|name| self.path(name));
                Some(std::env::join_paths(folders).unwrap().into())
            }
            _ => None,
        })
    }

    /// Each version that is found, and its location.
    #[track_caller]
    fn finds(&self, name: &str, expected: &[(&str, Option<&str>)]) {
        let found: Vec<_> = self.find(name).into_iter().map(|package| (package.version, package.location)).collect();
        let expected =
            expected.iter().map(|(version, location)| (version.to_string(), location.map(|name| self.path(name))));
        assert_eq!(found, expected.collect::<Vec<_>>());
    }
}

#[test]
fn crates_are_found_at_the_locked_version_the_direct_one_first() {
    let locked = |name, version, source| {
        format!("[[package]]\r\nname = '{name}'\r\nversion = '{version}'\r\nsource = '{source}'\r\n")
    };
    let lock = [
        "\u{feff}[[package]]\nname = 'app'\nversion = '0.1.0'\ndependencies = ['a-b 2.0.0']\n".to_owned(),
        locked("a-b", "1.0.0", "registry+x"),
        locked("a-b", "2.0.0", "registry+x"),
        locked("kept", "1.0.0", "registry+x"),
        locked("forked", "1.0.0", "git+https://example.com/fork#0123456789abcdef"),
    ];
    let home = Home::new(&[
        ("app/Cargo.lock", &lock.concat()),
        ("app/vendor/kept/Cargo.toml", "[package]\nversion = '1.0.0'"),
        ("app/vendor/a-b/Cargo.toml", "[package]\nversion = '0.1.0'"),
        (".cargo/registry/src/index/a-b-2.0.0/Cargo.toml", ""),
        (".cargo/registry/src/index/a-b-3.0.0/Cargo.toml", ""),
        (".cargo/git/checkouts/fork-1/0123456/crates/one/Cargo.toml", "[package]\nname = 'forked'"),
    ]);
    home.finds("a_b", &[("2.0.0", Some(".cargo/registry/src/index/a-b-2.0.0")), ("1.0.0", None)]);
    home.finds("a-b@1.0.0", &[("1.0.0", None)]);
    home.finds("kept", &[("1.0.0", Some("app/vendor/kept"))]);
    home.finds("forked", &[("1.0.0", Some(".cargo/git/checkouts/fork-1/0123456/crates/one"))]);
    home.finds("app", &[]);
}

#[test]
fn npm_packages_are_found_in_projects_below_and_above_and_a_name_is_no_path() {
    let home = Home::new(&[
        ("app/web/node_modules/@a/b/package.json", r#"{"version": "2.0.0"}"#),
        ("app/web/node_modules/@a/b/README.zh-CN.md", ""),
        ("app/web/node_modules/@a/b/readme.md", ""),
        ("app/web/node_modules/@a/b/node_modules/c/index.js", ""),
        ("node_modules/@types/a__b/package.json", r#"{"version": "1.0.0"}"#),
        ("app/web/package.json", r#"{"version": "9.0.0"}"#),
    ]);
    home.finds(
        "@a/b/part",
        &[("2.0.0", Some("app/web/node_modules/@a/b")), ("1.0.0", Some("node_modules/@types/a__b"))],
    );
    let files = home.find("@a/b@2.0.0")[0].files();
    assert_eq!(files, ["README.zh-CN.md", "package.json", "readme.md"]);
    assert_eq!(Package::readme(&files).unwrap(), "readme.md");
    ["..", "@a/../..", "", "*", "/"].iter().for_each(|name| home.finds(name, &[]));
}

#[test]
fn python_distributions_are_found_by_either_name_on_either_layout() {
    let record = "yaml/__init__.py,sha256=x,1\r\nyaml/__pycache__/a.pyc,,\r\n../../../bin/tool,,\r\n\
                  PyYAML-6.0.dist-info/METADATA,,\r\nPyYAML-6.0.dist-info/RECORD,,\r\n";
    for site in ["app/.venv/lib/python3.12/site-packages", "app/.venv/Lib/site-packages"] {
        let home = Home::new(&[("app/.venv/pyvenv.cfg", ""), (&format!("{site}/PyYAML-6.0.dist-info/RECORD"), record)]);
        home.finds("pyyaml", &[("6.0", Some(site))]);
        home.finds("yam", &[]);
        assert_eq!(home.find("yaml")[0].files(), ["PyYAML-6.0.dist-info/METADATA", "yaml/__init__.py"]);
    }
}

#[test]
fn the_systems_python_serves_a_project_with_no_environment() {
    let home = Home::new(&[("WindowsApps/python.exe", ""), ("Python312/python.exe", "")]);
    let serves = |site: &str, name: &str| {
        home.write(&format!("{site}/{name}-1.0.dist-info/RECORD"), b"");
        home.finds(name, &[("1.0", Some(site))]);
    };
    serves("Python312/Lib/site-packages", "a");
    serves("Python/Python312/site-packages", "b");
    #[cfg(unix)]
    {
        let install = |folder: &str| {
            home.write(&format!("{folder}/python3.12"), b"");
            std::os::unix::fs::symlink("python3.12", home.path(folder).join("python3")).unwrap();
        };
        install("usr/bin");
        home.finds("a", &[]);
        serves("usr/lib/python3/dist-packages", "c");
        serves("usr/local/lib/python3.12/dist-packages", "d");
        serves(".local/lib/python3.12/site-packages", "b");
        install("pyenv/versions/3.12.1/bin");
        home.write("pyenv/shims/python3", b"");
        home.write("app/.python-version", b"3.12\r\n");
        serves("pyenv/versions/3.12.1/lib/python3.12/site-packages", "e");
    }
    home.write("app/.venv/pyvenv.cfg", b"");
    home.finds("b", &[]);
}

#[test]
fn nuget_packages_are_found_at_the_restored_version() {
    let assets = r#"{"libraries": {
        "Shop.Cart/2.0.0": {"type": "package", "path": "shop.cart/2.0.0"},
        "Own/1.0.0": {"type": "project", "path": "own"},
        "Odd/1.0.0": {"type": "package", "path": "../../app"}
    }}"#;
    let folder = ".nuget/packages/shop.cart/2.0.0";
    let home = Home::new(&[("app/src/Web/obj/project.assets.json", assets), (&format!("{folder}/README.md"), "")]);
    home.finds("shop.cart", &[("2.0.0", Some(folder))]);
    ["Own", "Odd"].iter().for_each(|name| home.finds(name, &[]));
}

#[test]
fn go_modules_follow_replacements_and_the_caches_spelling() {
    let manifest = "module app\nrequire example.com/Big/toml/v2 v2.1.0\nrequire (\n\texample.com/old v1.0.0 // indirect\n\
                    \texample.com/near v0.1.0\n)\nexclude (\n\texample.com/old v0.9.0\n)\n\
                    replace example.com/old v1.0.0 => example.com/new v1.5.0\nreplace (\n\texample.com/near => ../near\n)\n";
    let (toml, new) = ("go/pkg/mod/example.com/!big/toml/v2@v2.1.0", "go/pkg/mod/example.com/new@v1.5.0");
    let home = Home::new(&[
        ("app/go.mod", manifest),
        (&format!("{toml}/a.go"), ""),
        (&format!("{new}/a.go"), ""),
        ("near/a.go", ""),
    ]);
    home.finds("toml", &[("v2.1.0", Some(toml))]);
    home.finds("example.com/Big/toml/v2/inner", &[("v2.1.0", Some(toml))]);
    home.finds("example.com/old", &[("v1.5.0", Some(new))]);
    home.finds("near", &[("v0.1.0", Some("near"))]);
}

#[test]
fn gems_and_composer_packages_are_found() {
    let home = Home::new(&[
        ("app/Gemfile.lock", "GEM\n  specs:\n    rack (3.1.0)\n    web (1.0)\n      rack (>= 2)\n"),
        (".rbenv/versions/3.3.0/lib/ruby/gems/3.3.0/gems/rack-3.1.0/a.rb", ""),
        ("app/vendor/composer/installed.json", r#"{"packages": [{"name": "psr/log", "version": "3.0.0"}]}"#),
        ("app/vendor/psr/log/a.php", ""),
    ]);
    home.finds("rack", &[("3.1.0", Some(".rbenv/versions/3.3.0/lib/ruby/gems/3.3.0/gems/rack-3.1.0"))]);
    home.finds("psr/log", &[("3.0.0", Some("app/vendor/psr/log"))]);
}

#[test]
fn source_jars_are_read_for_versions_that_the_build_states() {
    let dependency = |name, version| {
        format!("<dependency><groupId>a.b</groupId><artifactId>{name}</artifactId>{version}</dependency>")
    };
    let pom = format!(
        "<properties><pen.version>1.0</pen.version></properties><!-- {} -->{}{}",
        dependency("pen", "<version>0.1</version>"),
        dependency("managed", ""),
        dependency("pen", "<version>${pen.version}</version>")
    );
    let catalog = "[versions]\nink = '3.0'\n[libraries]\nink = { module = 'a.b:ink', version.ref = 'ink' }";
    let (maven, gradle) = (
        ".m2/repository/a/b/pen/1.0/pen-1.0-sources.jar",
        ".gradle/caches/modules-2/files-2.1/a.b/cap/2.0/f00/cap-2.0-sources.jar",
    );
    let home = Home::new(&[
        ("app/pom.xml", &pom),
        ("app/build.gradle.kts", "implementation(\"a.b:cap:2.0\")"),
        ("app/gradle/libs.versions.toml", catalog),
        (gradle, "not a jar"),
    ]);
    let mut jar = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    jar.start_file("a/b/Pen.java", zip::write::SimpleFileOptions::default()).unwrap();
    jar.write_all(b"class Pen {}").unwrap();
    home.write(maven, &jar.finish().unwrap().into_inner());
    home.finds("pen", &[("1.0", Some(maven))]);
    home.finds("a.b:cap", &[("2.0", Some(gradle))]);
    home.finds("ink", &[("3.0", None)]);
    home.finds("managed", &[]);
    home.finds("a.b:managed@4.0", &[("4.0", None)]);
    let mut pen = home.find("pen").remove(0);
    assert_eq!((pen.files(), pen.read("a/b/Pen.java")), (vec!["a/b/Pen.java".into()], Some("class Pen {}".into())));
    assert!(home.find("cap")[0].files().is_empty());
}
