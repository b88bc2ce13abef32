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
  settings: {}
