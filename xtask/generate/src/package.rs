//! What Cargo.toml says of the policy, and where it is published.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use xtask::fixtures::repository;

#[derive(Deserialize, Serialize)]
pub struct Package {
    name: String,
    version: String,
    description: String,
    license: String,
    keywords: Vec<String>,
    #[serde(skip_deserializing)]
    address: String,
    /// The address and this version's tag.
    #[serde(skip_deserializing)]
    reference: String,
}

impl Package {
    pub fn at(address: &str) -> Result<Self> {
        let output = Command::new(env!("CARGO"))
            .args(["metadata", "--no-deps", "--format-version=1"])
            .current_dir(repository(""))
            .output()?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let metadata: Value = serde_json::from_slice(&output.stdout)?;
        let mut packages = metadata["packages"].as_array().into_iter().flatten();
        let policy = packages.find(|package| package["name"] == "spark-sizing-policy");
        let package = Self::deserialize(policy.context("the workspace lacks the policy")?)?;
        let reference = format!("{address}:v{}", package.version);
        Ok(Self { address: address.into(), reference, ..package })
    }

    /// Points each policy in `yaml` at this version, and changes nothing else.
    pub fn stamp(&self, yaml: &str) -> String {
        let stamped = |line: &str| match line.split_once("module: registry://") {
            Some((indent, _)) => format!("{indent}module: registry://{}\n", self.reference),
            None => line.to_owned(),
        };
        yaml.split_inclusive('\n').map(stamped).collect()
    }
}
