//! Emendo's language server.
