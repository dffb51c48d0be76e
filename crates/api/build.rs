//! Generates the gRPC code from `proto/`. protox parses it, so nobody needs `protoc`.

use std::path::PathBuf;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=../../proto");
    let mut compiler = protox::Compiler::new(["../../proto"])?;
    compiler.include_source_info(true).open_file("earmark/v1/earmark.proto")?;
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    std::fs::write(out.join("descriptors.bin"), compiler.encode_file_descriptor_set())?;
    let mut builder = tonic_prost_build::configure();
    // `earmark commitments --json` leaves out what is not known.
    for field in ["by", "to", "due", "person", "request", "task", "settled_at", "settled_in", "moved_in"] {
        let path = format!(".earmark.v1.Commitment.{field}");
        builder = builder.field_attribute(path, r#"#[serde(skip_serializing_if = "Option::is_none")]"#);
    }
    builder
        .type_attribute(".", "#[derive(serde::Serialize, serde::Deserialize)]")
        .message_attribute(".", "#[serde(default, deny_unknown_fields)]")
        .compile_fds(compiler.file_descriptor_set())?;
    Ok(())
}
