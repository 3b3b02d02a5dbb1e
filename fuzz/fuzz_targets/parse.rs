#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    groupshared_fuzz::read(data, groupshared_hlsl::syntax::parse);
});
