//! Which files import which.

use crate::project::Project;

/// The first file imports exactly those that are `expected`.
async fn check(files: &[(&str, &str)], others: &str, expected: &str) {
    let project = Project::new(files);
    others.split_whitespace().chain(expected.split_whitespace()).for_each(|name| project.write(name, "\n"));
    let view = project.view().await;
    let importer = view.file(&project.root.join(files[0].0)).unwrap();
    let imported = view.imports(importer);
    assert_eq!(imported.iter().map(|&file| view.name(file)).collect::<Vec<_>>().join(" "), expected);
    assert!(imported.iter().all(|&file| view.importers(file) == [importer]));
}

#[tokio::test]
async fn python() {
    let text = "import json\nfrom . import tax\nfrom ..models import User\nfrom shop.util import money\nimport shop\n";
    let others = "src/shop/cart/__init__.py src/shop/cart/json.py other/models.py";
    let expected = "src/shop/__init__.py src/shop/cart/tax.py src/shop/models/__init__.py src/shop/util.py";
    check(&[("src/shop/cart/total.py", text)], others, expected).await;
}

#[tokio::test]
async fn typescript() {
    let text = "import a from './a.js'\nimport b from '../lib'\nimport c from '@/ui/button'\nimport r from 'react'\n\
                import k from '@shop/kit'\nimport s from './user.service'\n";
    let files = [("web/src/app/main.ts", text), ("kit/package.json", "{\"name\": \"@shop/kit\"}")];
    let expected =
        "kit/src/index.ts web/src/app/a.ts web/src/app/user.service.ts web/src/lib/index.ts web/src/ui/button.tsx";
    check(&files, "web/src/react.ts web/src/app/a.css a.ts", expected).await;
}

#[tokio::test]
async fn rust() {
    let text = "use inner::Line;\nuse crate::{Error, net::http::get};\nuse super::tax::Rate;\nuse shop_kit::money::Yuan;\n\
                use std::fs;\n";
    let files = [("app/src/cart/total.rs", text), ("kit/Cargo.toml", "[package]\nname = \"shop-kit\"\n")];
    let expected =
        "app/src/cart/tax.rs app/src/cart/total/inner.rs app/src/lib.rs app/src/net/http.rs kit/src/money.rs";
    check(&files, "app/src/fs.rs app/src/net/mod.rs kit/src/lib.rs", expected).await;
}

#[tokio::test]
async fn go() {
    let text = "package main\nimport (\n\t\"errors\"\n\t\"example.org/shop/cart\"\n\t\"example.org/other/errors\"\n)\n";
    let files = [("main.go", text), ("go.mod", "module example.org/shop\r\n")];
    check(&files, "errors/a.go cart/a_test.go cart/tax/a.go", "cart/a.go cart/b.go").await;
}

#[tokio::test]
async fn c_java_and_lua() {
    let text = "#include \"util.h\"\n#include <shop/cart.h>\n#include <stdio.h>\n";
    check(&[("src/main.c", text)], "src/util.c lib/util.h", "include/shop/cart.h src/util.h").await;
    let text =
        "import java.util.List;\nimport org.shop.Cart;\nimport static org.shop.Tax.rate;\nimport org.shop.ui.*;\n";
    let expected = "src/org/shop/Cart.java src/org/shop/Tax.java src/org/shop/ui/Page.java";
    check(&[("src/org/app/Main.java", text)], "src/org/shop/List.java", expected).await;
    let text = "local a = require('shop.cart')\nlocal b = require('shop')\n";
    check(&[("plugin/shop_start.lua", text)], "lua/cart.lua", "lua/shop/cart.lua lua/shop/init.lua").await;
}

#[tokio::test]
async fn typescripts_aliases_are_read_from_the_settings_above_the_importer() {
    let text = "import a from '@app/cart'\nimport b from '@app/ui/button.js'\nimport c from '@shop/money'\n\
                import d from 'helpers'\nimport e from 'react'\nimport f from '#far/a'\n";
    let own = r#"{ // With comments.
        "compilerOptions": {"baseUrl": "./src", "paths": {"@app/*": ["gone/*", "app/*"], "@app/ui/*": ["../kit/*"],},},
    }"#;
    let files = [
        ("web/src/main.ts", text),
        ("web/tsconfig.json", own),
        ("tsconfig.base.json", r#"{"compilerOptions": {"paths": {"@shop/money": ["./libs/money/index.ts"]}}}"#),
        ("other/tsconfig.json", r##"{"compilerOptions": {"paths": {"#far/*": ["./*"]}}}"##),
        ("web/src/jsconfig.json", &format!("{{\"extends\": {}", "[".repeat(100_000))),
    ];
    let expected = "libs/money/index.ts web/kit/button.tsx web/src/app/cart.ts web/src/helpers/index.ts";
    check(&files, "web/src/app/ui/button.tsx other/a.ts", expected).await;
}

#[tokio::test]
async fn aliases_are_inherited_through_extends() {
    let main = ("web/main.ts", "import a from '@a'\nimport b from '@b/b'\nimport c from 'c'\n");
    let shared = r#"{"compilerOptions": {"paths": {"@a": ["./a.ts"], "@b/*": ["${configDir}/own/*"]}}}"#;
    let based = r#"{"extends": "./loop.json", "compilerOptions": {"baseUrl": "../lib"}}"#;
    let emptied = r#"{"extends": ["../kit/shared.json", "../kit/loop"], "compilerOptions": {"paths": {}}}"#;
    for (own, expected) in [
        (r#"{"extends": "../kit/shared"}"#, "kit/a.ts web/own/b.ts"),
        (r#"{"extends": "@shop/kit/shared.json"}"#, "kit/a.ts web/own/b.ts"),
        (r#"{"extends": ["../kit/shared.json", "../kit/loop"]}"#, "lib/a.ts lib/c.ts web/own/b.ts"),
        (r#"{"extends": "@shop/kit", "compilerOptions": {"baseUrl": "."}}"#, "web/a.ts web/c.ts web/own/b.ts"),
        (emptied, "lib/c.ts"),
        (r#"{"extends": ["../gone.json", "../../out.json", "elsewhere", 1]}"#, ""),
    ] {
        let files = [
            main,
            ("web/tsconfig.json", own),
            ("kit/package.json", r#"{"name": "@shop/kit"}"#),
            ("kit/tsconfig.json", r#"{"extends": "./shared.json"}"#),
            ("kit/shared.json", shared),
            ("kit/loop.json", based),
        ];
        check(&files, "kit/a.ts lib/a.ts lib/c.ts web/a.ts web/c.ts web/own/b.ts", expected).await;
    }
}

#[tokio::test]
async fn each_of_many_like_packages_imports_its_own_files() {
    let project = Project::new(&[("top.py", "\n")]);
    for number in 0..210 {
        project.write(&format!("p{number}/app/main.py"), "from shop import util\nimport top\n");
        project.write(&format!("p{number}/{}/util.py", ["shop", "a/shop"][number % 2]), "\n");
        project.write(&format!("p{number}/z/top.py"), "\n");
    }
    let view = project.view().await;
    for number in 0..210 {
        let imported = view.imports(view.file(&project.root.join(format!("p{number}/app/main.py"))).unwrap());
        let imported: Vec<_> = imported.into_iter().map(|file| view.name(file)).collect();
        assert_eq!(imported, [&format!("p{number}/{}/util.py", ["shop", "a/shop"][number % 2]), "top.py"]);
    }
}

#[tokio::test]
async fn headers_may_be_spelt_as_on_windows() {
    let text = "#include \"util.h\"\n#include \"sub\\a.h\"\n#include \"..\\\\Inc\\\\B.h\"\n#include <Shop/Cart.h>\n#include <vector>\n";
    let expected = "SRC/UTIL.H SRC/sub/a.h inc/b.h lib/shop/cart.h";
    check(&[("SRC/MAIN.C", text)], "SRC/UTIL.C SRC/inc/b.h vector.h", expected).await;
}

#[tokio::test]
async fn a_component_imports_what_its_scripts_do() {
    let text = "<template><p>import a from './a'</p></template>\n<script>import b from './b'</script>\n\
                <script setup lang=\"ts\">\nimport Cart from '@/Cart.vue'\n</script>\n";
    check(&[("src/App.vue", text)], "src/a.ts", "src/Cart.vue src/b.ts").await;
}
