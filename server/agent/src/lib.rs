//! Sessions, the turn loop and the request dispatcher.
