# `make generate` writes this file afresh. `make stamp` changes only its address, and keeps your edits.
#
# Judges each SparkApplication of spark.apache.org/v1, which only deploy/repairs lets it patch.
# `mutate` stays true: its pods are fixed later, so what can be fixed is no reason to deny.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: spark-sizing-apache-application
  annotations:
    # For the audit scanner's reports.
    io.kubewarden.policy.category: Resource validation
    io.kubewarden.policy.severity: medium
spec:
  module: registry://registry.example.com/spark-sizing-policy:v0.1.0
  mode: protect
  mutating: false
  # An outage of the PolicyServer must stop no pod.
  failurePolicy: Ignore
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  rules:
    - apiGroups: [spark.apache.org]
      apiVersions: [v1]
      resources: [sparkapplications]
      operations: [CREATE, UPDATE]
  # Waiting for a look-up counts as evaluation, which is otherwise denied after 2 seconds. This is
  # the webhook's own timeout, after which failurePolicy decides.
  timeoutEvalSeconds: 10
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
  settings: {}
---
# Judges each SparkCluster of spark.apache.org/v1, and never patches it.
# `mutate` stays true: its pods are fixed later, so what can be fixed is no reason to deny.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: spark-sizing-apache-cluster
  annotations:
    # For the audit scanner's reports.
    io.kubewarden.policy.category: Resource validation
    io.kubewarden.policy.severity: medium
spec:
  module: registry://registry.example.com/spark-sizing-policy:v0.1.0
  mode: protect
  mutating: false
  # An outage of the PolicyServer must stop no pod.
  failurePolicy: Ignore
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  rules:
    - apiGroups: [spark.apache.org]
      apiVersions: [v1]
      resources: [sparkclusters]
      operations: [CREATE, UPDATE]
  # Waiting for a look-up counts as evaluation, which is otherwise denied after 2 seconds. This is
  # the webhook's own timeout, after which failurePolicy decides.
  timeoutEvalSeconds: 10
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
  settings: {}
