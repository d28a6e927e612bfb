//! Locating edits and tracking hunks, with no I/O.
