//! The real binary against real child processes. One test binary, so that it links once.

mod aliases;
mod allocation;
mod annotations;
#[cfg(target_os = "linux")]
mod as_root;
mod check;
mod class;
mod class_guide;
mod clocks;
mod compare;
mod downloads;
mod enrolment;
mod examples;
mod facts;
mod faults;
mod feedback;
mod game_programs;
mod generators;
mod gradescope;
mod grading;
mod import_layouts;
mod import_problems;
mod import_term;
mod importing;
#[cfg(unix)]
mod installed_python;
mod java;
mod kit_rules;
mod kits;
mod layers;
mod live;
mod lone_files;
#[cfg(target_os = "linux")]
mod machine_trouble;
mod manual;
mod misbehaving;
mod noise;
mod nothing_lost;
mod one_version;
mod outputs;
mod own_games;
mod pentocity_planner;
mod pipedream_planner;
mod platforms;
mod playing;
mod promises;
mod referee_trouble;
mod reference_data;
mod replaying;
mod report_html;
mod resumed_copies;
mod resuming;
mod reuse;
mod rounds;
mod same_moves;
#[cfg(target_os = "linux")]
mod sandbox;
#[cfg(target_os = "linux")]
mod sandbox_limits;
mod staff_edits;
mod standings;
mod student_generators;
mod support;
#[cfg(target_os = "linux")]
mod surroundings;
mod tutorial;
mod uploading;
mod variants;
mod versions;
mod view;
