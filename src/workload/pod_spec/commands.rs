//! Whether a command alone proves that its container runs a Spark process.

use crate::model::annotations;
use crate::shell::file_name;
use crate::spark::{Launch, Program, Submitted};

/// Any client of Spark may set `SPARK_HOME` or a master's URL, but only a daemon needs these.
const DAEMON_VARIABLES: [&str; 4] =
    ["SPARK_WORKER_", "SPARK_DAEMON_", "SPARK_HISTORY_", "SPARK_NO_DAEMONIZE"];

pub(crate) fn is_sparks(launch: &Launch) -> bool {
    match (launch.program, &launch.script) {
        (Program::Submit, _) => {
            let env = launch.variables.env;
            let all = &env.pod.metadata.annotations;
            let mut submitted = Submitted::parse(launch);
            submitted.fall_back_on_environment(&launch.variables);
            submitted.runs_the_driver_here(|| {
                env.unknowns.afford(all.0.len()) && all.get(annotations::CONF).is_some()
            })
        }
        (Program::Daemon(_), Some(script)) => is_sparks_script(script, launch),
        _ => true,
    }
}

/// Celeborn, Celery, Locust and others have a start-worker.sh too, so it takes a second sign.
fn is_sparks_script(path: &str, launch: &Launch) -> bool {
    let env = launch.variables.env;
    let container = env.container;
    // Such as `$SPARK_HOME`, which the image sets.
    let is_from_sparks_variable = |word: &str| {
        env.unknowns.unset_variable(word).is_some_and(|name| name.starts_with("SPARK_"))
    };
    let is_after_cd = path.trim_start_matches("./").starts_with("sbin/")
        && container.command_line().any(names_spark);

    [path, &container.name, image_name(&container.image)].into_iter().any(names_spark)
        || is_after_cd
        || is_from_sparks_variable(path)
        || launch
            .arguments
            .iter()
            .any(|word| word.starts_with("spark://") || is_from_sparks_variable(word))
        || container
            .env
            .iter()
            .any(|variable| DAEMON_VARIABLES.iter().any(|prefix| variable.name.starts_with(prefix)))
}

/// Without its registry, its path or its tag.
pub(super) fn image_name(image: &str) -> &str {
    file_name(image).split([':', '@']).next().unwrap_or_default()
}

/// `pyspark` and `spark3` do, and `sparkpost` does not.
pub(super) fn names_spark(text: &str) -> bool {
    let mut words = text.split(|c: char| !c.is_ascii_alphabetic());
    words.any(|word| word.ends_with("spark") || word == "SPARK")
}
