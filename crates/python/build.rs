//! On macOS, lets the extension leave Python's symbols for the interpreter to supply.

fn main() {
    pyo3_build_config::add_extension_module_link_args();
}
