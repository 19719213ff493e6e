//! The real binary against real child processes. One test binary, so that it links once.

#[allow(dead_code)]
mod support;
