//! The few fields of Kubernetes' objects that sizing depends on, borrowed from the request.

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};

use crate::json::{Entries, List, Text};

/// Declares views in which every field may be missing or `null`.
macro_rules! views {
    ($($(#[$doc:meta])* $visibility:vis struct $name:ident<'a> { $($(#[$field_doc:meta])* $field:ident: $kind:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, serde::Deserialize)]
        #[serde(default, rename_all = "camelCase", expecting = "a map", bound(deserialize = "'de: 'a"))]
        $visibility struct $name<'a> { $($(#[$field_doc])* pub $field: $kind,)* }
    )*};
}
pub(crate) use views;

/// For a map that YAML left empty.
pub(crate) fn or_empty<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    deserializer: D,
) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

views! {
    /// A Pod, a pod template, or an object that holds a template.
    pub struct Workload<'a> {
        #[serde(deserialize_with = "or_empty")]
        metadata: Metadata<'a>,
        #[serde(deserialize_with = "or_empty")]
        spec: PodSpec<'a>,
    }

    pub struct Metadata<'a> {
        name: Text<'a>,
        labels: Entries<'a>,
        annotations: Entries<'a>,
        owner_references: List<Owner<'a>>,
        deletion_timestamp: Option<IgnoredAny>,
    }

    pub struct Owner<'a> {
        api_version: Text<'a>,
        kind: Text<'a>,
        name: Text<'a>,
    }

    pub struct PodSpec<'a> {
        containers: List<Container<'a>>,
        init_containers: List<Container<'a>>,
        volumes: List<Volume<'a>>,
        resources: Option<Requirements<'a>>,
        overhead: Entries<'a>,
        template: Option<Box<Workload<'a>>>,
    }

    pub struct Container<'a> {
        name: Text<'a>,
        image: Text<'a>,
        command: List<Text<'a>>,
        args: List<Text<'a>>,
        env: List<EnvVar<'a>>,
        env_from: List<EnvFrom<'a>>,
        #[serde(deserialize_with = "or_empty")]
        resources: Requirements<'a>,
        volume_mounts: List<Mount<'a>>,
        restart_policy: Text<'a>,
    }

    pub struct Requirements<'a> {
        requests: Entries<'a>,
        limits: Entries<'a>,
    }

    pub struct EnvVar<'a> {
        name: Text<'a>,
        value: Text<'a>,
        value_from: Option<Box<EnvSource<'a>>>,
    }

    pub struct EnvSource<'a> {
        config_map_key_ref: Option<Selector<'a>>,
        secret_key_ref: Option<Selector<'a>>,
        field_ref: Option<FieldSelector<'a>>,
        resource_field_ref: Option<FieldSelector<'a>>,
    }

    /// Any reference to a ConfigMap or Secret.
    pub struct Selector<'a> {
        #[serde(alias = "secretName")]
        name: Text<'a>,
        key: Text<'a>,
        items: List<Item<'a>>,
        optional: Option<bool>,
    }

    pub struct Item<'a> {
        key: Text<'a>,
        path: Text<'a>,
    }

    /// Either kind of downward API reference.
    pub struct FieldSelector<'a> {
        field_path: Text<'a>,
        container_name: Text<'a>,
        resource: Text<'a>,
        divisor: Text<'a>,
    }

    pub struct EnvFrom<'a> {
        prefix: Text<'a>,
        config_map_ref: Option<Selector<'a>>,
        secret_ref: Option<Selector<'a>>,
    }

    pub struct Mount<'a> {
        name: Text<'a>,
        mount_path: Text<'a>,
        sub_path: Text<'a>,
        sub_path_expr: Text<'a>,
        read_only: Option<bool>,
    }

    /// A volume, or one source of a projected volume.
    pub struct Volume<'a> {
        name: Text<'a>,
        config_map: Option<Selector<'a>>,
        secret: Option<Selector<'a>>,
        empty_dir: Option<EmptyDir<'a>>,
        projected: Option<Projection<'a>>,
    }

    pub struct EmptyDir<'a> {
        medium: Text<'a>,
        size_limit: Text<'a>,
    }

    pub struct Projection<'a> {
        sources: List<Volume<'a>>,
    }

    pub struct ConfigMap<'a> {
        #[serde(deserialize_with = "or_empty")]
        metadata: Metadata<'a>,
        data: Entries<'a>,
        binary_data: Entries<'a>,
    }
}

impl<'a> Container<'a> {
    /// The last entry of a name wins.
    pub fn env_position(&self, name: &str) -> Option<usize> {
        self.env.iter().rposition(|variable| variable.name == name)
    }

    /// The variable's text, if it is written in place.
    pub fn literal_env(&self, name: &str) -> Option<&str> {
        let variable = self.env.get(self.env_position(name)?)?;
        variable.value_from.is_none().then_some(&variable.value)
    }

    pub fn command_line(&self) -> impl Iterator<Item = &str> + Clone {
        self.command.iter().chain(self.args.iter()).map(|word| &**word)
    }
}

impl Requirements<'_> {
    pub fn entry_count(&self) -> usize {
        self.requests.0.len().saturating_add(self.limits.0.len())
    }
}
