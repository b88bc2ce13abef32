//! Which Spark process a pod runs, and who launched it.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    Driver,
    Executor,
    Master,
    Worker,
    HistoryServer,
}

impl Role {
    const ALL: [Self; 5] =
        [Self::Driver, Self::Executor, Self::Master, Self::Worker, Self::HistoryServer];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Driver => "driver",
            Self::Executor => "executor",
            Self::Master => "master",
            Self::Worker => "worker",
            Self::HistoryServer => "history-server",
        }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|role| role.name().eq_ignore_ascii_case(name.trim_ascii()))
    }

    pub(crate) fn is_standalone_daemon(self) -> bool {
        !matches!(self, Self::Driver | Self::Executor)
    }
}

/// Decides the words in which a driver's or executor's settings are named.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Launcher {
    SparkSubmit,
    Kubeflow,
}

impl Launcher {
    pub(crate) fn request_cores(self, role: Role) -> String {
        self.term(role, "request.cores", "coreRequest")
    }

    pub(crate) fn limit_cores(self, role: Role) -> String {
        self.term(role, "limit.cores", "coreLimit")
    }

    pub(crate) fn cores(self, role: Role) -> String {
        self.shared_term(role, "cores")
    }

    pub(crate) fn memory(self, role: Role) -> String {
        self.shared_term(role, "memory")
    }

    pub(crate) fn memory_overhead(self, role: Role) -> String {
        self.shared_term(role, "memoryOverhead")
    }

    fn term(self, role: Role, kubernetes_key: &str, field: &str) -> String {
        match self {
            Self::SparkSubmit => format!("spark.kubernetes.{}.{kubernetes_key}", role.name()),
            Self::Kubeflow => self.shared_term(role, field),
        }
    }

    fn shared_term(self, role: Role, name: &str) -> String {
        let root = if self == Self::Kubeflow { "spec" } else { "spark" };
        format!("{root}.{}.{name}", role.name())
    }
}
