//! Model providers in, one stream of events out.
