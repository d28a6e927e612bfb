//! Managing sessions, and slash commands.
