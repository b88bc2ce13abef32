//! Measures one request in a fresh instance, start-up included.
//!
//! `wasmtime-provider` gives no access to its store, and so to fuel, which is why this speaks
//! waPC itself.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::anyhow;
use wasmtime::{
    Caller, Config, Engine, FuncType, InstancePre, Linker, Memory, Module, Result, Store, Val,
    ValType, ensure,
};

use crate::{CAN_I, LIST, LOG, Response};

pub struct Cost {
    /// Wasmtime's count of instructions.
    pub fuel: u64,
    pub time: Duration,
    pub memory_bytes: usize,
    pub lookups: usize,
    pub response: Response,
}

struct Exchange {
    request: Vec<u8>,
    response: Vec<u8>,
    /// The object that every get finds.
    found: Vec<u8>,
    answer: Vec<u8>,
    lookups: usize,
}

pub struct Meter(InstancePre<Exchange>);

const OPERATION: &[u8] = b"validate";

impl Meter {
    pub fn load(path: &Path) -> anyhow::Result<Self> {
        Self::link(path).map_err(|error| anyhow!("{}: {error:?}", path.display()))
    }

    pub fn validate(&self, payload: &[u8]) -> anyhow::Result<Cost> {
        self.validate_finding(payload, b"{}")
    }

    /// Answers each get at once, with the JSON in `found`. Every list is allowed, and empty.
    pub fn validate_finding(&self, payload: &[u8], found: &[u8]) -> anyhow::Result<Cost> {
        self.run(payload, found).map_err(|error| anyhow!("{error:?}"))
    }

    fn link(path: &Path) -> Result<Self> {
        let engine = Engine::new(Config::new().consume_fuel(true))?;
        let module = Module::from_file(&engine, path)?;
        let mut linker = Linker::new(&engine);
        linker.func_wrap(
            "wapc",
            "__guest_request",
            |mut caller: Caller<Exchange>, operation: u32, payload: u32| {
                let (memory, request) =
                    (memory(&mut caller)?, std::mem::take(&mut caller.data_mut().request));
                memory.write(&mut caller, operation as usize, OPERATION)?;
                Ok(memory.write(&mut caller, payload as usize, &request)?)
            },
        )?;
        linker.func_wrap(
            "wapc",
            "__guest_response",
            |mut caller: Caller<Exchange>, start: u32, length: u32| {
                let mut response = vec![0; length as usize];
                memory(&mut caller)?.read(&caller, start as usize, &mut response)?;
                caller.data_mut().response = response;
                Ok(())
            },
        )?;
        let pointers_and_lengths = vec![ValType::I32; 8];
        let host_call = FuncType::new(&engine, pointers_and_lengths, [ValType::I32]);
        linker.func_new("wapc", "__host_call", host_call, |mut caller, texts, results| {
            let [start, length] = [&texts[4], &texts[5]].map(|it| it.unwrap_i32() as usize);
            let mut operation = vec![0; length];
            memory(&mut caller)?.read(&caller, start, &mut operation)?;
            let exchange = caller.data_mut();
            exchange.answer = match str::from_utf8(&operation)? {
                CAN_I => br#"{"allowed": true}"#.to_vec(),
                LIST => br#"{"items": []}"#.to_vec(),
                LOG => Vec::new(),
                _ => exchange.found.clone(),
            };
            exchange.lookups += usize::from(operation != LOG.as_bytes());
            results[0] = Val::I32(1);
            Ok(())
        })?;
        linker.func_wrap("wapc", "__host_response_len", |caller: Caller<Exchange>| {
            caller.data().answer.len() as u32
        })?;
        linker.func_wrap(
            "wapc",
            "__host_response",
            |mut caller: Caller<Exchange>, start: u32| {
                let (memory, answer) = (memory(&mut caller)?, caller.data().answer.clone());
                Ok(memory.write(&mut caller, start as usize, &answer)?)
            },
        )?;
        linker.define_unknown_imports_as_traps(&module)?;
        Ok(Self(linker.instantiate_pre(&module)?))
    }

    fn run(&self, payload: &[u8], found: &[u8]) -> Result<Cost> {
        let exchange = Exchange {
            request: payload.to_vec(),
            response: Vec::new(),
            found: found.to_vec(),
            answer: Vec::new(),
            lookups: 0,
        };
        let started = Instant::now();
        let mut store = Store::new(self.0.module().engine(), exchange);
        store.set_fuel(u64::MAX)?;
        let instance = self.0.instantiate(&mut store)?;
        instance.get_typed_func::<(), ()>(&mut store, "wapc_init")?.call(&mut store, ())?;
        let call = instance.get_typed_func::<(u32, u32), u32>(&mut store, "__guest_call")?;
        let status = call.call(&mut store, (OPERATION.len() as u32, payload.len() as u32))?;
        let time = started.elapsed();
        ensure!(status == 1, "the module returned an error");
        Ok(Cost {
            fuel: u64::MAX - store.get_fuel()?,
            time,
            memory_bytes: instance
                .get_memory(&mut store, "memory")
                .map_or(0, |memory| memory.data_size(&store)),
            lookups: store.data().lookups,
            response: serde_json::from_slice(&store.data().response)?,
        })
    }
}

fn memory(caller: &mut Caller<Exchange>) -> Result<Memory> {
    let memory = caller.get_export("memory").and_then(|export| export.into_memory());
    memory.ok_or_else(|| wasmtime::Error::msg("the module exports no memory"))
}
