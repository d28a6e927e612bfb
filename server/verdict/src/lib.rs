//! Judges a command line before it runs.
