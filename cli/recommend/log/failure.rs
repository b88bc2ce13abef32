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
    /// Direct buffers met their limit.
    Buffers,
    /// An `OutOfMemoryError` that names something else: classes, threads or one array.
    OtherMemory,
    /// Exit status 137, which any SIGKILL gives.
    Killed,
    /// A Python worker vanished, as one may that has no memory left to report its `MemoryError`.
    PythonCrash,
    /// Any kind of memory, in an executor of a resource profile that the code sets.
    InProfile,
    ResultLimit,
}

/// A hash join throws the last two as ordinary exceptions.
const POOL_LIMITS: [&str; 4] = [
    "SparkOutOfMemoryError",
    "UNABLE_TO_ACQUIRE_MEMORY",
    "memory to build hash relation",
    "memory to grow BytesToBytesMap",
];
/// In the words of Java 17, of Java 11 and of Netty.
const BUFFER_LIMITS: [&str; 3] =
    ["of direct buffer memory", "Direct buffer memory", "OutOfDirectMemoryError"];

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
            () if POOL_LIMITS.into_iter().any(has) => Self::Pool,
            () if has("Java heap space") || has("GC overhead limit exceeded") => Self::Heap,
            () if text.lines().any(is_pythons) => Self::Python,
            () if BUFFER_LIMITS.into_iter().any(has) => Self::Buffers,
            () if has("java.lang.OutOfMemoryError") => Self::OtherMemory,
            () if has_exit_status(text, "52") => Self::OutOfMemoryExit,
            () if has_exit_status(text, "137") => Self::Killed,
            () if has("Python worker exited unexpectedly") => Self::PythonCrash,
            () => return None,
        })
    }

    /// For what a task threw, whose message may quote another program's error or exit status.
    pub fn of_exception(class: &str, text: &str) -> Option<Self> {
        let causes =
            text.lines().filter_map(|line| line.strip_prefix("Caused by: ")?.split(':').next());
        let is_its_own = causes.chain([class]).any(|class| class.contains("OutOf"));
        Self::of(&format!("{class}\n{text}")).filter(|failure| match failure {
            Self::Heap | Self::Buffers | Self::OtherMemory => is_its_own,
            failure => !matches!(failure, Self::OutOfMemoryExit | Self::Killed),
        })
    }

    /// For the text with which a job or a query failed. What an executor met has been seen there.
    pub fn of_job(text: &str) -> Option<Self> {
        let is_an_executors = text.contains("Lost task") || text.contains("FetchFailed");
        match Self::of(text)? {
            Self::Heap if !is_an_executors => Some(Self::DriverHeap),
            failure => matches!(failure, Self::DriverHeap | Self::ResultLimit).then_some(failure),
        }
    }

    pub fn is_of_memory(self) -> bool {
        !matches!(self, Self::Killed | Self::PythonCrash | Self::ResultLimit)
    }
}

/// A query cancels the jobs that it turns out not to need, and that is no failure.
pub fn is_cancellation(text: &str) -> bool {
    let mut words = text.trim_start_matches("[SPARK_JOB_CANCELLED] ").split(' ');
    words.next() == Some("Job") && words.nth(1) == Some("cancelled") && !text.contains("shut down")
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

    #[rstest]
    #[case("java.lang.OutOfMemoryError", "Java heap space", Some(Failure::Heap))]
    #[case(
        "SparkException",
        "x\nCaused by: java.lang.OutOfMemoryError: Java heap space",
        Some(Failure::Heap)
    )]
    #[case("java.sql.SQLException", "remote: java.lang.OutOfMemoryError: Java heap space", None)]
    #[case(
        "SparkException",
        "Can't acquire 64 bytes memory to build hash relation",
        Some(Failure::Pool)
    )]
    #[case("java.io.IOException", "curl failed with exit code 52", None)]
    #[case(
        "SparkException",
        "Python worker exited unexpectedly (crashed)",
        Some(Failure::PythonCrash)
    )]
    fn what_an_exception_only_quotes_is_not_its_own(
        #[case] class: &str,
        #[case] text: &str,
        #[case] failure: Option<Failure>,
    ) {
        assert_eq!(Failure::of_exception(class, text), failure);
    }

    #[rstest]
    #[case("Job 3 cancelled part of cancelled job group a", true)]
    #[case("[SPARK_JOB_CANCELLED] Job 3 cancelled because Stage 4 was cancelled", true)]
    #[case("Job 0 cancelled because SparkContext was shut down", false)]
    #[case("Job aborted due to stage failure: s3a://shop/cancelled/x", false)]
    fn only_sparks_own_words_cancel_a_job(#[case] text: &str, #[case] is_cancelled: bool) {
        assert_eq!(super::is_cancellation(text), is_cancelled);
    }
}
