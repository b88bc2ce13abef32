//! Holds the published files to each other.
