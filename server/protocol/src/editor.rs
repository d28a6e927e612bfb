//! What the server asks of Emendo's own extensions.

use crate::Range;

wire! {
    /// The parameters of `emendo/save` and `emendo/reload`.
    #[cfg_attr(test, ts(optional_fields))]
    pub struct DocumentParams {
        pub uri: String,
        /// Save only if the buffer is still at this version.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub version: Option<i32>,
    }

    /// The answer to `emendo/save`, given once formatters have run and their changes have been sent.
    pub struct Saved {
        pub saved: bool,
    }

    /// The parameters of `emendo/diagnostics`, which has none.
    pub struct DiagnosticsParams {}

    /// The errors that the editor's other language servers report now, in any file.
    pub struct Diagnostics {
        pub errors: Vec<Diagnostic>,
    }

    pub struct Diagnostic {
        pub uri: String,
        /// Counted from 0.
        pub line: u32,
        pub message: String,
    }

    /// An LSP text edit in `workspace/applyEdit`, with the text that its range must still hold.
    pub struct GuardedEdit {
        pub range: Range,
        pub new_text: String,
        pub expected_text: String,
    }
}
