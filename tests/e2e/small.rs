//! The profile for small models.
