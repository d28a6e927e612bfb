use std::path::Path;

use emendo_edit::{apply, rewrite};
use emendo_syntax::parse;

fn edit(path: &str, text: &str, name: &str, new: &str) -> Result<String, String> {
    let lines = parse(Path::new(path), text).unwrap().symbol(name, new).map_err(|error| error.to_string())?;
    Ok(apply(text, &[rewrite(text, lines, new).unwrap()]))
}

const PYTHON: &str = "\
class Cat:
    # Loudly.
    @timed
    def speak(self):
        return 1

    @property
    def name(self):
        return 2

    @name.setter
    def name(self, value):
        return 3

class Dog:
    def speak(self):
        return 4
";

const RUST: &str = "\
struct Id(u8);

impl Id {
    /// Makes one.
    #[inline]
    fn new() -> Self {
        Id(1)
    }
}

impl Debug for Id {
    fn fmt(&self) {}
}

impl Display for Id {
    fn fmt(&self) {}
}
";

#[test]
fn a_method_is_named_in_any_usual_way() {
    for name in ["Id.new", "Id::new", "new", "Id::new()", "fn new"] {
        assert_eq!(edit("a.rs", RUST, name, "fn new() -> Self {\n    Id(2)\n}"), Ok(RUST.replace("Id(1)", "Id(2)")));
    }
    let go = "package a\n\nfunc (s *Stack[T]) Pop() {\n\told()\n}\n";
    assert_eq!(
        edit("a.go", go, "(*Stack).Pop", "func (s *Stack[T]) Pop() {\n    fresh()\n}"),
        Ok(go.replace("old", "fresh"))
    );
}

#[test]
fn comments_and_decorators_are_neither_lost_nor_doubled() {
    let speak = |above: &str| edit("a.py", PYTHON, "Cat.speak", &format!("{above}def speak(self):\n    return 9\n"));
    let expected = PYTHON.replace("return 1", "return 9");
    assert_eq!(speak(""), Ok(expected.clone()));
    assert_eq!(speak("@cached\n"), Ok(expected.replace("@timed", "@cached")));
    assert_eq!(speak("# Softly.\n@timed\n"), Ok(expected.replace("Loudly", "Softly")));
    assert!(speak("# Softly.\n").unwrap_err().contains("would erase `@timed`"));
    let remark = edit("a.rs", RUST, "new", "// Fast.\n#[inline]\nfn new() -> Self {\n    Id(1)\n}");
    assert_eq!(remark, Ok(RUST.replace("    #[inline]", "    // Fast.\n    #[inline]")));
}

#[test]
fn an_empty_version_deletes_it_all() {
    let rest = PYTHON.replace("    # Loudly.\n    @timed\n    def speak(self):\n        return 1\n", "");
    assert_eq!(edit("a.py", PYTHON, "Cat.speak", ""), Ok(rest));
}

#[test]
fn namesakes_are_told_apart_by_the_new_version_or_by_line() {
    assert_eq!(edit("a.py", PYTHON, "name", "def name(self, value):\n    return 9"), Ok(PYTHON.replace('3', "9")));
    let listed = edit("a.rs", RUST, "Id::fmt", "fn fmt(&self) { a }").unwrap_err();
    assert!(listed.contains("Id.fmt:12\t") && listed.contains("Id.fmt:16\t"), "{listed}");
    assert_eq!(edit("a.rs", RUST, "Id.fmt:12", "fn fmt(&self) { a }"), Ok(RUST.replacen("{}", "{ a }", 1)));
    assert!(edit("a.py", PYTHON, "speak", "def speak(self):\n    pass").unwrap_err().contains("Dog.speak:16"));
}

#[test]
fn a_type_is_not_mistaken_for_its_implementation() {
    assert_eq!(edit("a.rs", RUST, "Id", "struct Id(u64);"), Ok(RUST.replace("u8", "u64")));
    for name in ["Id", "impl Debug for Id"] {
        assert_eq!(
            edit("a.rs", RUST, name, "impl Debug for Id {\n    fn fmt(&self) { a }\n}"),
            Ok(RUST.replacen("{}", "{ a }", 1))
        );
    }
}

#[test]
fn what_cannot_be_replaced_safely_is_explained() {
    let told = |path, text, name, new| edit(path, text, name, new).unwrap_err();
    assert!(told("a.py", PYTHON, "Dog.speek", "x").contains("one of: Dog.speak, "));
    assert!(
        told("a.py", PYTHON, "Dog.speak", "class Dog:\n    def speak(self): pass").contains("give `Dog` as `symbol`")
    );
    assert!(told("a.rs", "fn a() {\n    let = ;\n}\n", "a", "fn a() {}").contains("syntax error"));
    assert!(told("a.js", "function a() {} function b() {}\n", "b", "function b() {}").contains("`old`"));
}
