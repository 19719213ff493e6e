//! The real binary against real child processes. One test binary, so that it links once.

mod allocation;
mod check;
mod clocks;
mod faults;
mod java;
mod kits;
mod misbehaving;
mod referee_trouble;
mod reference;
#[allow(dead_code)]
mod support;

mod compare;
mod examples;
mod live;
mod report_html;
mod standings;
mod view;
