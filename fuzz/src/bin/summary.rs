//! The body of a summary. The target compresses it, since no mutation would pass the checksum.
#![no_main]

use std::io::Write;

use deadlock_analyzer::Settings;
use flate2::{Compression, write::GzEncoder};

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    writeln!(file, "deadlock-scan summary, version 1").unwrap();
    let mut encoder = GzEncoder::new(&mut file, Compression::none());
    encoder.write_all(body).unwrap();
    encoder.finish().unwrap();
    let mut settings = Settings::default();
    settings.summaries.push(file.path().to_owned());
    deadlock_fuzz::scan_briefly(&[], settings);
});
