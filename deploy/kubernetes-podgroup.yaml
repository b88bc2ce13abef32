# Judges Kubernetes' own PodGroups. They hold no resources, so there is nothing to patch.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: spark-sizing-kubernetes-podgroup
spec:
  module: registry://registry.example.com/spark-sizing-policy:v0.1.0
  mode: protect
  mutating: false
  failurePolicy: Ignore
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  rules:
    - apiGroups: [scheduling.k8s.io]
      apiVersions: [v1alpha2]
      resources: [podgroups]
      operations: [CREATE]
  settings: {}
