//! Files and buffers as one view, with review and undo.
