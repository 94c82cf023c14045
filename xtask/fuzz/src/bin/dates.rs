#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| outsample_fuzz::dates::check(input));
