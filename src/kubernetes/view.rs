//! The few fields of Kubernetes' objects that sizing depends on, borrowed from the request.

use serde::de::IgnoredAny;

use super::json::{Entries, List, Text, Unread, records};

records! {
    /// A Pod, a pod template, or an object that holds a template.
    pub(crate) struct PodObject<'a> {
        metadata: Metadata<'a>,
        spec: PodSpec<'a>,
    }

    pub(crate) struct Metadata<'a> {
        name: Text<'a>,
        labels: Entries<'a>,
        annotations: Entries<'a>,
        owner_references as "ownerReferences": List<Owner<'a>>,
        deletion_timestamp as "deletionTimestamp": Option<IgnoredAny>,
    }

    pub(crate) struct Owner<'a> {
        api_version as "apiVersion": Text<'a>,
        kind: Text<'a>,
        name: Text<'a>,
    }

    pub(crate) struct PodSpec<'a> {
        containers: List<Container<'a>>,
        init_containers as "initContainers": List<Container<'a>>,
        volumes: List<Volume<'a>>,
        resources: Option<Requirements<'a>>,
        overhead: Entries<'a>,
        template: Option<Box<PodObject<'a>>>,
        gates as "schedulingGates": Unread<'a>,
        node_selector as "nodeSelector": Unread<'a>,
        node_name as "nodeName": Unread<'a>,
        gang as "schedulingGroup" | "workloadRef": Option<IgnoredAny>,
    }

    pub(crate) struct Container<'a> {
        name: Text<'a>,
        image: Text<'a>,
        command: List<Text<'a>>,
        args: List<Text<'a>>,
        env: List<EnvVar<'a>>,
        env_from as "envFrom": List<EnvFrom<'a>>,
        resources: Requirements<'a>,
        volume_mounts as "volumeMounts": List<Mount<'a>>,
        restart_policy as "restartPolicy": Text<'a>,
    }

    pub(crate) struct Requirements<'a> {
        requests: Entries<'a>,
        limits: Entries<'a>,
    }

    pub(crate) struct EnvVar<'a> {
        name: Text<'a>,
        value: Text<'a>,
        value_from as "valueFrom": Option<Box<EnvSource<'a>>>,
    }

    pub(crate) struct EnvSource<'a> {
        config_map_key_ref as "configMapKeyRef": Option<Box<Selector<'a>>>,
        secret_key_ref as "secretKeyRef": Option<Box<Selector<'a>>>,
        field_ref as "fieldRef": Option<Box<FieldSelector<'a>>>,
        resource_field_ref as "resourceFieldRef": Option<Box<FieldSelector<'a>>>,
    }

    /// Any reference to a ConfigMap, a Secret or a claim.
    pub(crate) struct Selector<'a> {
        name as "name" | "secretName" | "claimName": Text<'a>,
        key: Text<'a>,
        items: List<Item<'a>>,
        optional: Option<bool>,
    }

    pub(crate) struct Item<'a> {
        key: Text<'a>,
        path: Text<'a>,
    }

    /// Either kind of downward API reference.
    pub(crate) struct FieldSelector<'a> {
        field_path as "fieldPath": Text<'a>,
        container_name as "containerName": Text<'a>,
        resource: Text<'a>,
        divisor: Text<'a>,
    }

    pub(crate) struct EnvFrom<'a> {
        prefix: Text<'a>,
        config_map_ref as "configMapRef": Option<Box<Selector<'a>>>,
        secret_ref as "secretRef": Option<Box<Selector<'a>>>,
    }

    pub(crate) struct Mount<'a> {
        name: Text<'a>,
        mount_path as "mountPath": Text<'a>,
        sub_path as "subPath": Text<'a>,
        sub_path_expr as "subPathExpr": Text<'a>,
        read_only as "readOnly": Option<bool>,
    }

    /// A volume, or one source of a projected volume.
    pub(crate) struct Volume<'a> {
        name: Text<'a>,
        config_map as "configMap": Option<Box<Selector<'a>>>,
        secret: Option<Box<Selector<'a>>>,
        empty_dir as "emptyDir": Option<Box<EmptyDir<'a>>>,
        projected: Option<Projection<'a>>,
        claim as "persistentVolumeClaim": Option<Box<Selector<'a>>>,
        ephemeral: Option<IgnoredAny>,
    }

    pub(crate) struct EmptyDir<'a> {
        medium: Text<'a>,
        size_limit as "sizeLimit": Text<'a>,
    }

    pub(crate) struct Projection<'a> {
        sources: List<Volume<'a>>,
    }

    pub(crate) struct ConfigMap<'a> {
        metadata: Metadata<'a>,
        data: Entries<'a>,
        binary_data as "binaryData": Entries<'a>,
    }
}

impl<'a> Container<'a> {
    /// The last entry of a name wins.
    pub(crate) fn env_position(&self, name: &str) -> Option<usize> {
        self.env.iter().rposition(|variable| variable.name == name)
    }

    /// The variable's text, if it is written in place.
    pub(crate) fn literal_env(&self, name: &str) -> Option<&str> {
        let variable = self.env.get(self.env_position(name)?)?;
        variable.value_from.is_none().then_some(&variable.value)
    }

    pub(crate) fn command_line(&self) -> impl Iterator<Item = &str> + Clone {
        self.command.iter().chain(self.args.iter()).map(|word| &**word)
    }
}

impl Requirements<'_> {
    pub(crate) fn entry_count(&self) -> usize {
        self.requests.0.len().saturating_add(self.limits.0.len())
    }

    pub(crate) fn states(&self, resource: &str) -> bool {
        self.requests.get(resource).or(self.limits.get(resource)).is_some()
    }
}
