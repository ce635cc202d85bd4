//! Generates prost's code from the schema, which `make` puts beside this file in its copy.
fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=request.proto");
    prost_build::compile_protos(&["request.proto"], &["."])
}
