//! Answers `bench/fit.js`: a line of JSON for each line that it sends.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut study = clawbrief::Study::default();
    for request in std::io::stdin().lines() {
        println!("{}", study.answer(&request?)?);
    }
    Ok(())
}
