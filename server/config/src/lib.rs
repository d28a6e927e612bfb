//! Emendo's settings and folders.
