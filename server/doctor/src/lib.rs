//! Checks of the settings, the model and the editors.
