fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // On macOS, this leaves Python's symbols to the process that loads the module.
    pyo3_build_config::add_extension_module_link_args();
}
