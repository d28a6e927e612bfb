//! Every wire, through the real binary.
