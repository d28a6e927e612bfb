//! Child processes that never outlive their welcome.
