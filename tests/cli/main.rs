//! The real binary against real child processes. One test binary, so that it links once.

mod allocation;
mod check;
mod class;
mod clocks;
mod compare;
mod examples;
mod facts;
mod faults;
mod generators;
mod java;
mod kit_rules;
mod kits;
mod layers;
mod live;
mod manual;
mod misbehaving;
mod nothing_lost;
mod one_version;
mod noise;
mod pentocity_planner;
mod pipedream_planner;
mod platforms;
mod playing;
mod promises;
mod referee_trouble;
mod reference_data;
mod replaying;
mod report_html;
mod resuming;
#[cfg(target_os = "linux")]
mod sandbox;
mod standings;
mod support;
mod variants;
mod versions;
mod view;
