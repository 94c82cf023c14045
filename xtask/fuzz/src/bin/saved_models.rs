#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| outsample_fuzz::saved_models::check(input));
