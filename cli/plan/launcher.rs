//! The programs that submit a job with `spark-submit`'s options.

#[derive(Clone, Copy, PartialEq)]
pub enum Launcher {
    /// Its options end at the main file.
    Submit,
    /// A shell or a server, which runs its driver where it is started. It has options of its own among Spark's.
    Session,
    /// It has no main file either, and may run in either mode.
    Example,
}

const SESSIONS: [&str; 8] = [
    "pyspark",
    "spark-connect-shell",
    "spark-pipelines",
    "spark-shell",
    "spark-sql",
    "sparkR",
    "start-connect-server",
    "start-thriftserver",
];
/// With one of these as its class, `spark-submit` is a session too.
pub const SESSION_CLASSES: [&str; 4] = [
    "org.apache.spark.repl.Main",
    "org.apache.spark.sql.connect.service.SparkConnectServer",
    "org.apache.spark.sql.hive.thriftserver.HiveThriftServer2",
    "org.apache.spark.sql.hive.thriftserver.SparkSQLCLIDriver",
];

impl Launcher {
    /// Some distributions put Spark's version in the name, as in `spark3-submit`.
    pub fn named(word: &str) -> Option<Self> {
        let file = word.rsplit(['/', '\\']).next().filter(|_| !word.contains(['=', ' ']))?;
        let name =
            file.trim_end_matches(".sh").trim_end_matches(".cmd").replace(char::is_numeric, "");
        match &*name {
            "spark-submit" | "org.apache.spark.deploy.SparkSubmit" => Some(Self::Submit),
            "run-example" => Some(Self::Example),
            name => SESSIONS.contains(&name).then_some(Self::Session),
        }
    }
}
