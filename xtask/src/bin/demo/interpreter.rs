//! Enough of waPC to call `validate`, in a cluster that holds nothing else.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use wasmi::{Caller, Engine, Error, ExternType, Linker, Memory, Module, Store};

const OPERATION: &[u8] = b"validate";

#[derive(Default)]
struct Exchange {
    request: Vec<u8>,
    response: Vec<u8>,
    /// To the last look-up: its JSON, or its error.
    answer: &'static str,
}

pub struct Interpreter {
    module: Module,
    linker: Linker<Exchange>,
}

impl Interpreter {
    pub fn load(path: &Path) -> Result<Self> {
        let bytes =
            fs::read(path).with_context(|| format!("{}: run `make demo`", path.display()))?;
        let module = Module::new(&Engine::default(), bytes)?;
        let mut linker = Linker::new(module.engine());
        linker.allow_shadowing(true);
        for import in module.imports() {
            if let ExternType::Func(signature) = import.ty() {
                let refuse =
                    |_: Caller<Exchange>, _: &_, _: &mut _| Err(Error::new("unexpected host call"));
                linker.func_new(import.module(), import.name(), signature.clone(), refuse)?;
            }
        }
        linker.func_wrap("wapc", "__guest_request", give_request)?;
        linker.func_wrap("wapc", "__guest_response", take_response)?;
        linker.func_wrap("wapc", "__host_call", look_up)?;
        for name in ["__host_response", "__host_error"] {
            linker.func_wrap("wapc", name, give_answer)?;
            let length = |caller: Caller<Exchange>| caller.data().answer.len() as u32;
            linker.func_wrap("wapc", &format!("{name}_len"), length)?;
        }
        Ok(Self { module, linker })
    }

    /// In a fresh instance, as in Kubewarden.
    pub fn validate(&self, payload: &str) -> Result<Vec<u8>> {
        let exchange = Exchange { request: payload.into(), ..Exchange::default() };
        let mut store = Store::new(self.module.engine(), exchange);
        let instance = self.linker.instantiate_and_start(&mut store, &self.module)?;
        instance.get_typed_func::<(), ()>(&store, "wapc_init")?.call(&mut store, ())?;
        let call = instance.get_typed_func::<(u32, u32), u32>(&store, "__guest_call")?;
        let status = call.call(&mut store, (OPERATION.len() as u32, payload.len() as u32))?;
        ensure!(status == 1, "the module returned an error");
        Ok(store.into_data().response)
    }
}

fn give_request(mut caller: Caller<Exchange>, operation: u32, payload: u32) -> Result<(), Error> {
    let (memory, request) = (memory(&caller)?, std::mem::take(&mut caller.data_mut().request));
    memory.write(&mut caller, operation as usize, OPERATION)?;
    Ok(memory.write(&mut caller, payload as usize, &request)?)
}

fn take_response(mut caller: Caller<Exchange>, start: u32, length: u32) -> Result<(), Error> {
    let mut response = vec![0; length as usize];
    memory(&caller)?.read(&caller, start as usize, &mut response)?;
    caller.data_mut().response = response;
    Ok(())
}

#[expect(clippy::too_many_arguments, reason = "waPC passes four texts, each by start and length")]
fn look_up(
    mut caller: Caller<Exchange>,
    _: u32,
    _: u32,
    _: u32,
    _: u32,
    start: u32,
    length: u32,
    _: u32,
    _: u32,
) -> Result<u32, Error> {
    let mut operation = vec![0; length as usize];
    memory(&caller)?.read(&caller, start as usize, &mut operation)?;
    let (is_found, answer) = match &*operation {
        b"can_i" => (true, r#"{"allowed": true}"#),
        b"list_resources_by_namespace" => (true, r#"{"items": []}"#),
        _ => (false, "Cannot find it"),
    };
    caller.data_mut().answer = answer;
    Ok(is_found.into())
}

fn give_answer(mut caller: Caller<Exchange>, start: u32) -> Result<(), Error> {
    let (memory, answer) = (memory(&caller)?, caller.data().answer);
    Ok(memory.write(&mut caller, start as usize, answer.as_bytes())?)
}

fn memory(caller: &Caller<Exchange>) -> Result<Memory, Error> {
    let memory = caller.get_export("memory").and_then(|export| export.into_memory());
    memory.ok_or_else(|| Error::new("the module exports no memory"))
}
