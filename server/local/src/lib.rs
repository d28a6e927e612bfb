//! Installs, starts and stops a local model.
