//! The `tilejudge` binary.

fn main() -> std::process::ExitCode {
    tilejudge::cli::main()
}
