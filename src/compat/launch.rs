//! The released view of the commands that start Spark.

use crate::sizing::kubernetes::env::Env;
use crate::sizing::shell::{Start, Variables};
use crate::sizing::spark::launch;
use crate::sizing::spark::program::Program;

#[derive(Clone)]
pub struct Launch<'a> {
    pub program: Program,
    pub arguments: Vec<String>,
    pub variables: Variables<'a>,
    pub script: Option<String>,
    pub is_conditional: bool,
}

impl Launch<'_> {
    pub fn obscure(&mut self, cause: String) {
        launch::obscure(&mut self.arguments, &mut self.variables, cause);
    }
}

pub fn launches<'a>(env: &'a Env<'a>) -> Vec<Launch<'a>> {
    let frozen = |Start { program, arguments, variables, script, is_conditional, .. }| Launch {
        program,
        arguments,
        variables,
        script,
        is_conditional,
    };
    launch::all(env).into_iter().map(frozen).collect()
}
