//! Which memory ran out, from the text of a failure. That text may hold secrets, so none of it is kept.

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Failure {
    Heap,
    /// Exit status 52, which any `OutOfMemoryError` gives.
    OutOfMemoryExit,
    /// Spark's own pool had no room for a task.
    Pool,
    Container,
    Python,
    DriverHeap,
    /// An `OutOfMemoryError` that names something else: direct buffers, classes, threads or one array.
    OtherMemory,
    /// Exit status 137, which any SIGKILL gives.
    Killed,
    /// Any kind of memory, in an executor of a resource profile that the code sets.
    InProfile,
    ResultLimit,
}

impl Failure {
    pub fn of(text: &str) -> Option<Self> {
        let has = |sign: &str| text.contains(sign);
        let is_pythons = |line: &str| {
            let class = line.trim_start().split([':', ' ']).next().unwrap_or_default();
            class.ends_with("MemoryError") && !class.contains("OutOf")
        };
        Some(match () {
            () if has("Not enough memory to build and broadcast") => Self::DriverHeap,
            () if has("spark.driver.maxResultSize") => Self::ResultLimit,
            () if is_container_kill(text) => Self::Container,
            () if has("SparkOutOfMemoryError") || has("UNABLE_TO_ACQUIRE_MEMORY") => Self::Pool,
            () if has("Java heap space") || has("GC overhead limit exceeded") => Self::Heap,
            () if text.lines().any(is_pythons) => Self::Python,
            () if has("java.lang.OutOfMemoryError") || has("OutOfDirectMemoryError") => {
                Self::OtherMemory
            }
            () if has_exit_status(text, "52") => Self::OutOfMemoryExit,
            () if has_exit_status(text, "137") => Self::Killed,
            () => return None,
        })
    }

    /// For the text with which a job or a query failed. What a task met has been seen in that task.
    pub fn of_job(text: &str) -> Option<Self> {
        match Self::of(text)? {
            Self::Heap if !text.contains("Lost task") => Some(Self::DriverHeap),
            failure => matches!(failure, Self::DriverHeap | Self::ResultLimit).then_some(failure),
        }
    }

    pub fn is_of_memory(self) -> bool {
        !matches!(self, Self::Killed | Self::ResultLimit)
    }
}

/// Kubernetes lists each container, and a sidecar's own limit is not Spark's.
fn is_container_kill(text: &str) -> bool {
    let sparks =
        text.split("container name: ").find(|it| it.starts_with("spark-kubernetes-executor"));
    sparks.unwrap_or(text).contains("termination reason: OOMKilled")
        || (text.contains("killed by YARN for exceeding") && text.contains("memory limits"))
}

fn has_exit_status(text: &str, status: &str) -> bool {
    text.split("code ")
        .skip(1)
        .any(|rest| rest.split(|c: char| !c.is_ascii_digit()).next() == Some(status))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::Failure;

    fn terminated(name: &str, reason: &str) -> String {
        format!("\t container name: {name}\n\t exit code: 137\n\t termination reason: {reason}\n")
    }

    #[rstest]
    #[case("Command exited with code 52", Some(Failure::OutOfMemoryExit))]
    #[case("exited with exit code 521", None)]
    #[case(
        "The executor with id 1 exited with exit code 137(SIGKILL, possible container OOM).",
        Some(Failure::Killed)
    )]
    #[case(&terminated("spark-kubernetes-executor", "OOMKilled"), Some(Failure::Container))]
    #[case(&(terminated("spark-kubernetes-executor", "Error") + &terminated("logs", "OOMKilled")), None)]
    #[case("java.lang.OutOfMemoryError: Metaspace", Some(Failure::OtherMemory))]
    #[case(
        "Traceback:\nnumpy._core._exceptions._ArrayMemoryError: Unable to allocate",
        Some(Failure::Python)
    )]
    #[case("Traceback:\n    except MemoryError:\nValueError", None)]
    fn a_text_names_its_memory(#[case] text: &str, #[case] failure: Option<Failure>) {
        assert_eq!(Failure::of(text), failure);
    }
}
