//! Each released item, under its released path.

pub mod admission {
    pub use crate::compat::admission::{Judged, Verdict, review};
    pub use crate::sizing::engine::judge::Disposition;
    pub use crate::sizing::engine::response::Response;
}

pub mod finding {
    pub use crate::compat::finding::{Change, Field, Finding, Remedy, Rule};
    pub use crate::sizing::model::finding::Severity as Gravity;
    pub use crate::sizing::settings::Action;
}

pub mod json {
    pub use crate::compat::json::{Record, parse};
    pub use crate::sizing::kubernetes::json::{Entries, List, Node, Outline, Text};
}

pub mod limits {
    pub use crate::sizing::limits::{
        CONF_BYTES, EXPANSION_BYTES, FINDING_BYTES, FINDINGS, LIST_ITEMS, LOOKUPS, NAME_BYTES,
        NESTING, RESOURCE_KINDS, WARNING_BYTES,
    };
}

pub mod rules {
    pub use crate::compat::rules::check;

    pub mod plan {
        pub use crate::compat::rules::{pod_total, reservation, reserves_maximum, total};
        pub use crate::sizing::model::total::Total;
    }
}

pub mod settings {
    pub use crate::sizing::settings::{Bounds, RESERVE_ANNOTATION, Reserve, Settings};
}

pub mod spark {
    pub mod allocation {
        pub use crate::sizing::spark::allocation::{
            Allocation, ENABLED, INITIAL_EXECUTORS, INSTANCES, MAX_EXECUTORS, MIN_EXECUTORS,
        };
    }

    pub mod application {
        pub use crate::sizing::spark::application::{
            Application, DEPLOY_MODE, Declaration, MASTER, RESOURCE_TYPE,
        };
    }

    pub mod conf {
        pub use crate::sizing::spark::conf::{Conf, telling_part};
    }

    pub mod group {
        pub use crate::compat::group::{Group, Queueing, Scheduler, Sizing, Stage};
        pub use crate::sizing::model::queueing::Minimums;
    }

    pub mod headroom {
        pub use crate::sizing::spark::headroom::Headroom;
    }

    pub mod pod {
        pub use crate::compat::pod::{Amount, Books, Circumstances, SparkPod};
        pub use crate::sizing::spark::process::{IgnoredConf, Process};
    }

    pub mod properties {
        pub use crate::sizing::spark::properties::{MalformedEscape, entries};
    }

    pub mod reader {
        pub use crate::sizing::spark::reader::{
            LARGEST_INT, MemorySyntax as Place, Reader, Version,
        };
    }

    pub mod resources {
        pub use crate::sizing::kubernetes::resources::{Dimension, Resources, RestOfPod};
        pub use crate::sizing::spark::scratch::Scratch;
    }

    pub mod role {
        pub use crate::sizing::spark::role::{Launcher, Role};
    }

    pub mod role_pod {
        pub use crate::sizing::spark::role_pod::{
            Additions, FORMULA, Language, Mode, RolePod, Submission,
        };
    }

    pub mod setting {
        pub use crate::sizing::reading::{Fault, Hidden, Notes, Reading, Setting, Source, Stated};
    }

    pub mod subject {
        pub use crate::compat::subject::Subject;
    }

    pub mod worker {
        pub use crate::sizing::spark::worker::{
            CORES_VARIABLE, DAEMON_VARIABLE, POOL_VARIABLE, Worker,
        };
    }
}

pub mod text {
    pub use crate::sizing::text::{is_kubernetes_name, listed, name, printable, quoted};
}

pub mod units {
    pub use crate::sizing::units::{Mebibytes, Quantity, QuantityError, Ratio};

    pub mod spark_size {
        pub use crate::sizing::units::spark_size::{SparkSize, Suffix, parse, respell, trim};
    }
}

pub mod workload {
    pub mod annotations {
        pub use crate::sizing::model::annotations::{
            CONF, CONTAINER, FILLED, PREFIX, ROLE, WARNINGS,
        };
        pub use crate::sizing::schedulers::kueue::QUEUE_LABEL as KUEUE_QUEUE_LABEL;
    }

    pub mod application {
        pub use crate::compat::application::Operated;

        pub mod apache {
            pub use crate::compat::application::{SparkCluster, read_application, read_cluster};
        }

        pub mod driver_config_map {
            pub use crate::compat::application::read_config_map as read;
            pub use crate::sizing::kinds::driver_config_map::is_drivers;
        }

        pub mod kubeflow {
            pub use crate::compat::application::read_kubeflow as read;
        }

        pub mod pod_group {
            pub use crate::compat::pod_group::Backing;
            pub use crate::sizing::kinds::group_source::GroupOwner as Claim;
            pub use crate::sizing::kinds::pod_group::{PodGroup, Spec, Status};
        }
    }

    pub mod books {
        pub use crate::compat::template::books;
        pub use crate::sizing::kubernetes::requests::{add_containers, resources, rest_of_pod};
        pub use crate::sizing::spark::scratch::mounted as scratch;
    }

    pub mod env {
        pub use crate::sizing::kubernetes::env::{Env, Variable, secret_named};
    }

    pub mod filled {
        pub use crate::compat::filled::{Entry, Fillable, Filled};
    }

    pub mod lookup {
        pub use crate::sizing::kubernetes::lookup::{
            Cluster, ConfigData, FetchedConfig, Kind, Lookup, LookupError,
        };
    }

    pub mod pod {
        pub use crate::compat::template::Template;

        pub mod recognise {
            pub use crate::sizing::kinds::pod_spec::recognise::{
                COMMAND_SIGNS, MODE_VARIABLE, ROLE_LABELS, Recognised, is_built_by_spark,
                is_marked, label_role, recognise,
            };
            pub use crate::sizing::spark::conf_dir::RADANALYTICS_LABEL;
        }
    }

    pub mod shell {
        pub use crate::compat::launch::{Launch, launches};
        pub use crate::sizing::shell::Variables;
        pub use crate::sizing::spark::launch::source_spark_env;
        pub use crate::sizing::spark::program::Program;
    }

    pub mod unknowns {
        pub use crate::sizing::kubernetes::unknowns::{
            Unknowns, is_wholly_unknown, starts_unknown,
        };
    }

    pub mod view {
        pub use crate::sizing::kubernetes::view::{
            ConfigMap, Container, EmptyDir, EnvFrom, EnvSource, EnvVar, FieldSelector, Item,
            Metadata, Mount, Owner, PodSpec, Projection, Requirements, Selector, Volume, Workload,
        };
    }
}
