//! The tools that a model can call, and their permissions.
