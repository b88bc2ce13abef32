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
