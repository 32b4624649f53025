//! The `muslin` program.

fn main() -> std::process::ExitCode {
    muslin::cli::run()
}
