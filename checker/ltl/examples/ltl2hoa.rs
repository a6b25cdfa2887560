//! Prints the Büchi automaton of a formula in HOA, as `ltlcross 'ltl2hoa %f >%O'` expects.

use std::error::Error;
use std::process::ExitCode;

use deadlock_ltl::Formula;

fn translate() -> Result<String, Box<dyn Error>> {
    let text = std::env::args().nth(1).ok_or("usage: ltl2hoa FORMULA")?;
    Ok(Formula::parse(&text, &[])?.automaton()?.to_hoa())
}

fn main() -> ExitCode {
    match translate() {
        Ok(hoa) => {
            print!("{hoa}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
