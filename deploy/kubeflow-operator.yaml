# Judges the Kubeflow operator's applications, schedules and Connect servers, which only
# deploy/repairs lets it patch. `mutate` stays true: their pods and PodGroups are fixed later, so
# what can be fixed is no reason to deny.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: spark-sizing-kubeflow-application
spec:
  module: registry://registry.example.com/spark-sizing-policy:v0.1.0
  mode: protect
  mutating: false
  failurePolicy: Ignore
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  rules:
    - apiGroups: [sparkoperator.k8s.io]
      apiVersions: [v1beta2]
      resources: [sparkapplications]
      operations: [CREATE, UPDATE]
  settings: {}
---
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: spark-sizing-kubeflow-schedule
spec:
  module: registry://registry.example.com/spark-sizing-policy:v0.1.0
  mode: protect
  mutating: false
  failurePolicy: Ignore
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  rules:
    - apiGroups: [sparkoperator.k8s.io]
      apiVersions: [v1beta2]
      resources: [scheduledsparkapplications]
      operations: [CREATE, UPDATE]
  settings: {}
---
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: spark-sizing-kubeflow-connect
spec:
  module: registry://registry.example.com/spark-sizing-policy:v0.1.0
  mode: protect
  mutating: false
  failurePolicy: Ignore
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  rules:
    - apiGroups: [sparkoperator.k8s.io]
      apiVersions: [v1alpha1]
      resources: [sparkconnects]
      operations: [CREATE, UPDATE]
  settings: {}
