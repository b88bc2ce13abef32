//! Appends the custom section without which a PolicyServer refuses a module, as `kwctl annotate`
//! would.

use std::{env, fs};

use anyhow::{Context, Result, bail};
use serde_json::{Map, Value};
use wasm_encoder::{CustomSection, Section};

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [input, metadata_path, output] = arguments.as_slice() else {
        bail!("usage: annotate MODULE METADATA OUTPUT");
    };
    let yaml = fs::read_to_string(metadata_path).context(metadata_path.clone())?;
    let mut metadata: Map<String, Value> =
        serde_saphyr::from_str(&yaml).context(metadata_path.clone())?;
    metadata.insert("protocolVersion".into(), "v1".into());

    let mut module = fs::read(input).context(input.clone())?;
    CustomSection {
        name: "io.kubewarden.metadata".into(),
        data: serde_json::to_vec(&metadata)?.into(),
    }
    .append_to(&mut module);
    fs::write(output, module).context(output.clone())
}
