# `make generate` writes this file, from its template in xtask/generate/templates, and keeps its ociUrl.
#
# Built-in kinds only, so that a policy scaffolded from the module works on any cluster.
# policy.yaml and deploy/ have the rules for the optional CRDs.
rules:
  - apiGroups: [""]
    apiVersions: [v1]
    resources: [pods, configmaps]
    operations: [CREATE]
  - apiGroups: [""]
    apiVersions: [v1]
    resources: [pods/resize]
    operations: [UPDATE]
  - apiGroups: [apps]
    apiVersions: [v1]
    resources: [statefulsets, deployments, daemonsets]
    operations: [CREATE, UPDATE]
  - apiGroups: [apps]
    apiVersions: [v1]
    resources: [statefulsets/scale, deployments/scale]
    operations: [UPDATE]
  - apiGroups: [batch]
    apiVersions: [v1]
    resources: [jobs]
    operations: [CREATE]
  - apiGroups: [batch]
    apiVersions: [v1]
    resources: [cronjobs]
    operations: [CREATE, UPDATE]
mutating: true
backgroundAudit: true
executionMode: kubewarden-wapc
# None is read with `lookups: false`.
contextAwareResources:
  - {apiVersion: v1, kind: ConfigMap}
  - {apiVersion: v1, kind: Namespace}
  - {apiVersion: v1, kind: Pod}
  - {apiVersion: v1, kind: ResourceQuota}
  - {apiVersion: v1, kind: LimitRange}
  - {apiVersion: apps/v1, kind: StatefulSet}
  - {apiVersion: apps/v1, kind: Deployment}
  - {apiVersion: scheduling.volcano.sh/v1beta1, kind: PodGroup}
  - {apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue}
  - {apiVersion: scheduling.x-k8s.io/v1alpha1, kind: PodGroup}
  - {apiVersion: sparkoperator.k8s.io/v1beta2, kind: SparkApplication}
  - {apiVersion: spark.apache.org/v1, kind: SparkApplication}
  - {apiVersion: spark.apache.org/v1, kind: SparkCluster}
  # Only with `capacity.queues`.
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue}
  - {apiVersion: kueue.x-k8s.io/v1beta1, kind: LocalQueue}
  - {apiVersion: kueue.x-k8s.io/v1beta1, kind: ClusterQueue}
hostCapabilities: [kubernetes/get_resource, kubernetes/can_i, kubernetes/list_resources_by_namespace]
annotations:
  # The one place where the address is set: `make stamp` copies it. example.com is a placeholder.
  io.kubewarden.policy.ociUrl: registry.example.com/spark-sizing-policy
  io.kubewarden.policy.title: spark-sizing-policy
  io.kubewarden.policy.version: 0.1.0
  io.kubewarden.policy.description: Kubewarden policy that makes Spark's sizes and Kubernetes' accounting agree
  io.kubewarden.policy.license: Apache-2.0
  io.kubewarden.policy.category: Resource validation
  io.kubewarden.policy.severity: medium
  io.kubewarden.policy.usage: |
    Sizes and validates Apache Spark workloads: drivers, executors, standalone masters and
    workers, and the PodGroups that reserve room for a whole application. It fills in requests
    or Spark's variables where one side is missing, and denies what cannot work as declared.
    Anything that is not Spark passes untouched.

    Every setting is optional, and `{}` is valid. The project's docs/settings.md lists them.
    The PolicyServer needs the permissions in the project's policy.yaml, which its chart grants
    too. Without them the policy fixes less, and warns of what it could not read.
  io.artifacthub.displayName: Spark Sizing
  io.artifacthub.keywords: kubewarden, spark, kubernetes, volcano, resources
  io.artifacthub.resources: Pod, ConfigMap, StatefulSet, Deployment, DaemonSet, Job, CronJob, PodGroup, SparkApplication, ScheduledSparkApplication, SparkConnect, SparkCluster
