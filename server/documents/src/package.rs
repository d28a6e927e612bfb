//! The zip of XML parts that Word, PowerPoint, Excel and Visio save, and ways to walk the XML.

use std::io::{Cursor, Read};

use emendo_locale::tr;
use percent_encoding::percent_decode_str;
use roxmltree::{Document, Node};
use zip::ZipArchive;

use crate::{Result, damaged};

/// Of all the XML in one file. Pictures are never unpacked.
const MAX_UNPACKED_BYTES: u64 = 1 << 30;
const MAX_PART_BYTES: u64 = 128 << 20;

pub struct Package<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    /// Each part's name in lower case, since case does not count, by its number.
    names: Vec<String>,
}

/// What a part refers to.
#[derive(Default)]
pub struct Links(Vec<Link>);

struct Link {
    id: String,
    kind: String,
    /// A part's name, or an address.
    target: String,
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let (mut names, mut unpacked) = (Vec::new(), 0u64);
        for number in 0..zip.len() {
            let entry = zip.by_index_raw(number).map_err(damaged)?;
            let name = String::from_utf8_lossy(entry.name_raw()).replace('\\', "/").to_lowercase();
            unpacked = unpacked.saturating_add(if name.ends_with(".xml") { entry.size() } else { 0 });
            names.push(name);
        }
        if unpacked > MAX_UNPACKED_BYTES { Err(too_large(MAX_UNPACKED_BYTES)) } else { Ok(Self { zip, names }) }
    }

    pub fn has(&self, part: &str) -> bool {
        self.names.contains(&part.to_lowercase())
    }

    pub fn main_part(&mut self) -> Result<Option<String>> {
        let links = self.links("")?;
        Ok(links.of_kind("officeDocument").chain(links.of_kind("document")).next().map(str::to_lowercase))
    }

    /// A part, which must be there, and unpack to no more than `limit`.
    pub fn bytes(&mut self, part: &str, limit: u64) -> Result<Vec<u8>> {
        let name = part.to_lowercase();
        let number = self.names.iter().position(|known| *known == name);
        let entry = self.zip.by_index(number.ok_or_else(|| damaged(format!("no {part}")))?).map_err(damaged)?;
        if entry.size() > limit {
            return Err(too_large(limit));
        }
        let mut bytes = Vec::new();
        // It may hold more than it says.
        entry.take(limit + 1).read_to_end(&mut bytes).map_err(damaged)?;
        if bytes.len() as u64 > limit { Err(too_large(limit)) } else { Ok(bytes) }
    }

    /// The archive, and the name of each entry in lower case.
    pub fn into_archive(self) -> (ZipArchive<Cursor<&'a [u8]>>, Vec<String>) {
        (self.zip, self.names)
    }

    /// Gives `read` the root element of a part, which must be there.
    pub(crate) fn read<T>(&mut self, part: &str, read: impl FnOnce(&mut Self, Node) -> Result<T>) -> Result<T> {
        let bytes = self.bytes(part, MAX_PART_BYTES)?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        read(self, Document::parse(&text).map_err(|error| damaged(format!("{part}: {error}")))?.root_element())
    }

    /// As [`Self::read`], for one that may not be there.
    pub(crate) fn read_if<T: Default>(
        &mut self,
        part: Option<&str>,
        read: impl FnOnce(&mut Self, Node) -> Result<T>,
    ) -> Result<T> {
        part.filter(|part| self.has(part)).map_or_else(|| Ok(T::default()), |part| self.read(part, read))
    }

    pub fn links(&mut self, part: &str) -> Result<Links> {
        let (folder, _) = split(part);
        let link = |node: Node| {
            let (target, is_outside) = (node.get("Target")?, node.get("TargetMode") == Some("External"));
            let target = if is_outside { target.into() } else { resolve(folder, target) };
            Some(Link { id: node.get("Id")?.into(), kind: node.get("Type")?.rsplit('/').next()?.into(), target })
        };
        self.read_if(Some(&links_part(part)), |_, root| Ok(Links(root.children().filter_map(link).collect())))
    }
}

/// The part that lists what this one refers to.
pub fn links_part(part: &str) -> String {
    let (folder, file) = split(part);
    format!("{folder}_rels/{file}.rels")
}

fn split(part: &str) -> (&str, &str) {
    part.split_at(part.rfind('/').map_or(0, |at| at + 1))
}

fn too_large(limit: u64) -> String {
    tr!(
        "Unpacked, it is over the limit of {} MiB. Save the part that you need as a smaller file.",
        "解压后超过 {} MiB 的上限。请把需要的部分另存为较小的文件。",
        limit >> 20
    )
}

fn resolve(folder: &str, target: &str) -> String {
    let (target, mut steps) = (percent_decode_str(target).decode_utf8_lossy().replace('\\', "/"), Vec::new());
    for step in (if target.starts_with('/') { "" } else { folder }).split('/').chain(target.split('/')) {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()),
            step => steps.push(step),
        }
    }
    steps.join("/")
}

impl Links {
    /// What the `r:id`, or a like attribute, of an element leads to.
    pub fn target(&self, node: Node, attribute: &str) -> Option<&str> {
        let id = node.attributes().find(|found| found.name() == attribute && found.namespace().is_some())?.value();
        self.0.iter().find(|link| link.id == id).map(|link| &*link.target)
    }

    pub fn of_kind(&self, kind: &'static str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |link| link.kind == kind).map(|link| &*link.target)
    }
}

/// Names are matched without their namespaces, which differ between the strict format and the usual one.
pub trait Walk<'a, 'i: 'a>: Copy {
    fn node(self) -> Node<'a, 'i>;

    fn name(self) -> &'i str {
        self.node().tag_name().name()
    }

    fn get(self, attribute: &str) -> Option<&'a str> {
        self.node().attributes().find(|found| found.name() == attribute).map(|found| found.value())
    }

    fn each(self, name: &'static str) -> impl Iterator<Item = Node<'a, 'i>> {
        self.node().children().filter(move |child| child.name() == name)
    }

    fn within(self, name: &'static str) -> impl Iterator<Item = Node<'a, 'i>> {
        self.node().descendants().filter(move |inner| inner.name() == name)
    }

    /// Follows names that are parted by slashes.
    fn at(self, path: &'static str) -> Option<Node<'a, 'i>> {
        path.split('/').try_fold(self.node(), |node, name| node.each(name).next())
    }

    fn value(self, path: &'static str) -> Option<&'a str> {
        self.at(path)?.get("val")
    }

    fn number(self, path: &'static str) -> Option<usize> {
        self.value(path)?.parse().ok()
    }

    fn all_text(self) -> String {
        self.node().descendants().filter(Node::is_text).filter_map(|text| text.text()).collect()
    }
}

impl<'a, 'i> Walk<'a, 'i> for Node<'a, 'i> {
    fn node(self) -> Node<'a, 'i> {
        self
    }
}
