//! What the tools and the tests share.

pub mod fixtures;
