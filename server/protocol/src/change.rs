//! Places in files, and the hunks that Emendo made there.

wire! {
    /// As in LSP: zero-based, with `character` in UTF-16 code units.
    #[derive(Copy, Default, Eq, PartialOrd, Ord)]
    pub struct Position {
        pub line: u32,
        pub character: u32,
    }

    #[derive(Copy, Default, Eq)]
    pub struct Range {
        pub start: Position,
        pub end: Position,
    }

    pub struct Selection {
        pub uri: String,
        pub range: Range,
    }

    pub struct Location {
        pub uri: String,
        pub range: Range,
    }

    pub struct LinksParams {
        /// Markdown: a reply, or one word of it.
        pub text: String,
    }

    pub struct Links {
        pub links: Vec<Link>,
    }

    pub struct Link {
        /// A path or a symbol exactly as it is written, without backticks.
        pub text: String,
        pub location: Location,
    }

    #[derive(Copy, Eq)]
    pub enum HunkState {
        Proposed,
        Applied,
        Kept,
        Undone,
    }

    /// A run of whole lines that Emendo changed, or proposes to.
    #[cfg_attr(test, ts(optional_fields))]
    pub struct Hunk {
        pub id: String,
        pub state: HunkState,
        /// Where the hunk is now: `newText` if it is applied or kept, else `oldText`.
        pub range: Range,
        pub old_text: String,
        pub new_text: String,
        pub session_id: String,
        pub turn_id: String,
        /// The step of a plan that made it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub step_id: Option<String>,
        /// The user or a later hunk has rewritten these lines, so it cannot be applied or undone alone.
        pub conflict: bool,
        /// For an open file, if marking them helps.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub words: Option<ChangedWords>,
        /// In an open file, on the latest of some applied hunks that rewrite one another.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub stack: Option<HunkStack>,
    }

    /// What to show in place of those hunks: the original lines against the latest.
    #[cfg_attr(test, ts(optional_fields))]
    pub struct HunkStack {
        pub ids: Vec<String>,
        pub range: Range,
        pub old_text: String,
        pub new_text: String,
        pub conflict: bool,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub words: Option<ChangedWords>,
    }

    /// What differs within a hunk's lines. Each is a line of that side's text, and the characters from and to.
    pub struct ChangedWords {
        pub old: Vec<[u32; 3]>,
        pub new: Vec<[u32; 3]>,
    }

    #[cfg_attr(test, ts(optional_fields))]
    pub struct FileChanges {
        pub uri: String,
        /// The name to show: relative to the workspace where possible.
        pub path: String,
        /// The buffer version that the ranges refer to, if the file is open.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub version: Option<i32>,
        /// The file is not text. A hunk is then all of it, and its texts are what the document says, not its bytes.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub binary: Option<bool>,
        /// In file order.
        pub hunks: Vec<Hunk>,
        /// Lines, in all the hunks. For a document, those in which its text differs; for a picture, none.
        pub added: u32,
        pub removed: u32,
        /// The hunks as a unified diff, without a header. Left out of `changes_updated`.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub diff: Option<String>,
    }
}

impl HunkState {
    /// Whether the hunk's new lines are in the file.
    pub fn is_on(self) -> bool {
        matches!(self, Self::Applied | Self::Kept)
    }

    /// Whether the user has yet to keep or undo the hunk.
    pub fn is_pending(self) -> bool {
        matches!(self, Self::Proposed | Self::Applied)
    }
}
