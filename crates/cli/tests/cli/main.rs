//! Tests of the built command, as one binary because linking is slow.

mod data;
mod support;
