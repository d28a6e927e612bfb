//! Emendo's tree-sitter queries.
