//! Runs a module for harness/fallback_host.py, over one JSON document a line.
//!
//! Each input is `{"function", "payload"}` and is answered with `{"result"}`. Before that, each
//! look-up or line of the log is written as `{"call"}`, and waits for `{"Ok": object}` or `{"Err": text}`.

use std::{env, io, path::PathBuf};

use anyhow::{Context, Result};
use policy_host::{HostCall, Policy};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Call {
    function: String,
    payload: Value,
}

fn main() -> Result<()> {
    let module = env::args_os().nth(1).context("usage: policy-runner MODULE")?;
    let policy = Policy::load(&PathBuf::from(module))?;
    while let Some(Call { function, payload }) = receive()? {
        let result = policy.call(&function, &serde_json::to_vec(&payload)?, look_up)?;
        let result: Value = serde_json::from_slice(&result)?;
        println!("{}", json!({ "result": result }));
    }
    Ok(())
}

fn look_up(call: &HostCall) -> Result<Value, String> {
    println!("{}", json!({ "call": call }));
    let answer = receive().map_err(|error| error.to_string())?;
    answer.ok_or("the input ended during a look-up")?
}

/// The next line of input, or `None` at its end.
fn receive<T: DeserializeOwned>() -> Result<Option<T>> {
    let mut line = String::new();
    if io::stdin().read_line(&mut line)? == 0 {
        return Ok(None);
    }
    Ok(Some(serde_json::from_str(&line)?))
}
