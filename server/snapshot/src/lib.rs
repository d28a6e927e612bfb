//! What a command changed in a folder.
