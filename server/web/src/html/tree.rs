//! Reading and building a document tree. Nothing here recurses, as a tree can be deep.

use std::cell::RefCell;
use std::rc::Rc;

use html5ever::{Attribute, QualName, ns};
use markup5ever_rcdom::{Handle, Node, NodeData};

/// Empty unless the node is an element.
pub fn tag(node: &Node) -> &str {
    match &node.data {
        NodeData::Element { name, .. } => &name.local,
        _ => "",
    }
}

pub fn attribute(node: &Node, name: &str) -> Option<String> {
    let NodeData::Element { attrs, .. } = &node.data else { return None };
    attrs.borrow().iter().find(|attribute| &*attribute.name.local == name).map(|attribute| attribute.value.to_string())
}

pub fn has_class(node: &Node, class: &str) -> bool {
    attribute(node, "class").is_some_and(|classes| classes.split_ascii_whitespace().any(|name| name == class))
}

/// In document order.
pub fn descendants(root: &Handle) -> impl Iterator<Item = Handle> + use<> {
    walk(root, |_| true).skip(1)
}

fn walk(root: &Handle, enter: fn(&Node) -> bool) -> impl Iterator<Item = Handle> + use<> {
    let mut pending = vec![root.clone()];
    std::iter::from_fn(move || {
        let node = pending.pop()?;
        pending.extend(node.children.borrow().iter().rev().filter(|child| enter(child)).cloned());
        Some(node)
    })
}

pub fn holds_no_prose(node: &Node) -> bool {
    matches!(tag(node), "script" | "style" | "svg" | "iframe" | "noembed" | "noframes" | "select" | "title")
}

/// With the line ends that the markup implies.
pub fn text(root: &Handle) -> String {
    let mut text = String::new();
    // A button within text is there to copy it.
    for node in walk(root, |node| !holds_no_prose(node) && tag(node) != "button") {
        match (&node.data, tag(&node)) {
            (NodeData::Text { contents }, _) => text += &contents.borrow(),
            (_, "br") => text.push('\n'),
            (_, "div" | "p" | "li" | "tr") if !text.is_empty() && !text.ends_with('\n') => text.push('\n'),
            _ => {}
        }
    }
    text
}

pub fn add_element(parent: &Handle, tag: &str, attributes: &[(&str, &str)]) -> Handle {
    let attribute = |&(name, value): &(&str, &str)| Attribute {
        name: QualName::new(None, ns!(), name.into()),
        value: value.into(),
    };
    let element = NodeData::Element {
        name: QualName::new(None, ns!(html), tag.into()),
        attrs: RefCell::new(attributes.iter().map(attribute).collect()),
        template_contents: RefCell::default(),
        mathml_annotation_xml_integration_point: false,
    };
    add(parent, element)
}

pub fn add_text(parent: &Handle, text: &str) {
    if let Some(NodeData::Text { contents }) = parent.children.borrow().last().map(|last| &last.data) {
        return contents.borrow_mut().push_slice(text);
    }
    add(parent, NodeData::Text { contents: RefCell::new(text.into()) });
}

fn add(parent: &Handle, data: NodeData) -> Handle {
    let node = Node::new(data);
    node.parent.set(Some(Rc::downgrade(parent)));
    parent.children.borrow_mut().push(node.clone());
    node
}
