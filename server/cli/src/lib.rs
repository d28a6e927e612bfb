//! Emendo in the terminal.
