//! The variables in which a notebook or an application finds the options for its `spark-submit`.

use super::launch::Launch;
use super::program::Program;
use crate::kubernetes::{Container, Env};
use crate::shell::Variables;

/// Those of PySpark, SparkR, Zeppelin, and images that wrap `spark-submit` in a script.
pub(crate) const NAMES: [&str; 4] =
    ["PYSPARK_SUBMIT_ARGS", "SPARKR_SUBMIT_ARGS", "SPARK_SUBMIT_OPTIONS", "SPARK_SUBMIT_ARGS"];

pub(crate) fn name_in(container: &Container) -> Option<&'static str> {
    // Every pod in the cluster gets this far, and few variables are as long.
    let mut names = container.env.iter().map(|it| &*it.name).filter(|name| name.len() >= 17);
    names.find_map(|name| NAMES.into_iter().find(|known| *known == name))
}

/// The variable that a launch stands for, if it is no command.
pub(crate) fn name_of(launch: &Launch) -> Option<&'static str> {
    NAMES.into_iter().find(|name| launch.script.as_deref() == Some(name))
}

/// Only a variable that sets the heap counts. Otherwise the code may well set that.
pub(crate) fn launch<'a>(env: &'a Env<'a>) -> Option<Launch<'a>> {
    let name = name_in(env.container)?;
    let (options, _) = env.get(name).value?;
    let sets_heap =
        ["--driver-memory", "spark.driver.memory"].iter().any(|it| options.contains(it));
    (sets_heap && env.unknowns.afford(options.len().saturating_mul(32))).then_some(())?;
    // Zeppelin's value passes through a shell, and a `${...}` is known to be unreadable.
    let unexpanded = |word: String| word.replace('$', "${");
    Some(Launch {
        program: Program::Submit,
        arguments: shlex::split(&options)?.into_iter().map(unexpanded).collect(),
        variables: Variables::new(env),
        script: Some(name.to_owned()),
        runtime_options: None,
        is_conditional: false,
        is_in_background: false,
        is_obscured: false,
    })
}
