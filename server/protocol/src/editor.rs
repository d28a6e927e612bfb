//! What the server asks of Emendo's own extensions.

use crate::Range;

wire! {
    /// The parameters of `emendo/save` and `emendo/reload`.
    pub struct DocumentParams {
        pub uri: String,
    }

    /// The answer to `emendo/save`, given once formatters have run and their changes have been sent.
    pub struct Saved {
        pub saved: bool,
    }

    /// An LSP text edit in `workspace/applyEdit`, with the text that its range must still hold.
    pub struct GuardedEdit {
        pub range: Range,
        pub new_text: String,
        pub expected_text: String,
    }
}
