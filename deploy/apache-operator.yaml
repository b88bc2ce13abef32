# Judges the Apache operator's SparkApplications and SparkClusters. An application is patched only
# under deploy/repairs, and a cluster never.
# `mutate` stays true: their pods, StatefulSets and PodGroups are fixed later, so what can be
# fixed is no reason to deny.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: spark-sizing-apache-application
spec:
  module: registry://registry.example.com/spark-sizing-policy:v0.1.0
  mode: protect
  mutating: false
  failurePolicy: Ignore
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  rules:
    - apiGroups: [spark.apache.org]
      apiVersions: [v1]
      resources: [sparkapplications]
      operations: [CREATE, UPDATE]
  timeoutEvalSeconds: 10
  contextAwareResources:
    - {apiVersion: v1, kind: ConfigMap}
    - {apiVersion: v1, kind: Namespace}
    - {apiVersion: v1, kind: Pod}
    - {apiVersion: scheduling.volcano.sh/v1beta1, kind: PodGroup}
    - {apiVersion: scheduling.x-k8s.io/v1alpha1, kind: PodGroup}
    - {apiVersion: sparkoperator.k8s.io/v1beta2, kind: SparkApplication}
    - {apiVersion: spark.apache.org/v1, kind: SparkApplication}
    - {apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue}
    - {apiVersion: v1, kind: ResourceQuota}
    - {apiVersion: v1, kind: LimitRange}
  settings: {}
---
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: spark-sizing-apache-cluster
spec:
  module: registry://registry.example.com/spark-sizing-policy:v0.1.0
  mode: protect
  mutating: false
  failurePolicy: Ignore
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  rules:
    - apiGroups: [spark.apache.org]
      apiVersions: [v1]
      resources: [sparkclusters]
      operations: [CREATE, UPDATE]
  timeoutEvalSeconds: 10
  contextAwareResources:
    - {apiVersion: v1, kind: ConfigMap}
    - {apiVersion: v1, kind: Namespace}
    - {apiVersion: v1, kind: Pod}
    - {apiVersion: scheduling.volcano.sh/v1beta1, kind: PodGroup}
    - {apiVersion: scheduling.x-k8s.io/v1alpha1, kind: PodGroup}
    - {apiVersion: sparkoperator.k8s.io/v1beta2, kind: SparkApplication}
    - {apiVersion: spark.apache.org/v1, kind: SparkApplication}
    - {apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue}
    - {apiVersion: v1, kind: ResourceQuota}
    - {apiVersion: v1, kind: LimitRange}
  settings: {}
