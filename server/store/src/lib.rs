//! Sessions and the edit journal in SQLite.
