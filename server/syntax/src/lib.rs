//! Definitions, imports and syntax errors from tree-sitter.
