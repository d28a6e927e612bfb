//! The repository map.

use emendo_index::MapRequest;

use crate::project::Project;

async fn map(project: &Project, request: MapRequest<'_>) -> String {
    project.view().await.map(request, &|path| project.workspace.name(path), &|path| !path.ends_with("withheld.py"))
}

fn request(tokens: usize) -> MapRequest<'static> {
    MapRequest { folder: None, tokens, focus: &[], words: "" }
}

/// Forty parts that all use one file.
fn large() -> Project {
    let project = Project::new(&[("lib/zcore.py", "class CoreEngine:\n    def start(self): pass\n")]);
    for number in 0..40 {
        let code = format!("from lib.zcore import CoreEngine\nclass Part{number}:\n    def turn{number}(self): pass\n");
        project.write(&format!("parts/part{number}.py"), code);
    }
    project
}

#[tokio::test]
async fn a_small_project_is_shown_whole() {
    let project = Project::new(&[
        ("README.md", "# Shop\n## 安装\n"),
        ("src/cart.py", "class Cart:\n    def add(self): pass\n    def total(self): pass\ndef checkout(): pass\n"),
        ("src/withheld.py", "def secret(): pass\n"),
    ]);
    let expected = "src/ (2)\n./\n  README.md: Shop, 安装\nsrc/\n  cart.py: Cart {add total}, checkout\n…\n";
    assert_eq!(map(&project, request(1000)).await, expected);
}

#[tokio::test]
async fn it_keeps_to_any_budget_and_starts_with_what_is_most_used() {
    let project = large();
    for tokens in (0..300).step_by(7) {
        let map = map(&project, request(tokens)).await;
        assert!(map.len() <= (3 * tokens).max(4), "{tokens}: {map}");
        assert!(tokens < 25 || map.contains("zcore.py: CoreEngine"), "{tokens}: {map}");
    }
}

#[tokio::test]
async fn it_leans_to_the_work_at_hand_and_opens_a_folder() {
    let project = large();
    let (focus, folder) = ([project.root.join("parts").join("part37.py")], project.root.join("lib"));
    assert!(!map(&project, request(40)).await.contains("Part37"));
    assert!(map(&project, MapRequest { focus: &focus, ..request(40) }).await.contains("Part37"));
    assert!(map(&project, MapRequest { words: "turn37", ..request(40) }).await.contains("turn37"));
    let opened = map(&project, MapRequest { folder: Some(&folder), ..request(40) }).await;
    assert_eq!(opened, "lib/\n  zcore.py: CoreEngine {start}\n");
}

#[tokio::test]
async fn a_file_that_is_used_without_an_import_ranks_by_its_main_name_unless_that_has_namesakes() {
    let project = Project::new(&[("z/ZoneMap.java", "class ZoneMap {\n}\n")]);
    for number in 0..40 {
        project.write(&format!("z/A{number}.java"), format!("class A{number} {{\n  ZoneMap zones;\n}}\n"));
    }
    assert!(map(&project, request(20)).await.contains("ZoneMap.java"));
    project.write("z/Zones.java", "class Zones {\n  class ZoneMap {}\n}\n");
    assert!(!map(&project, request(20)).await.contains("ZoneMap.java"));
}
