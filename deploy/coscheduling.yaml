# `make generate` writes this file afresh. `make stamp` changes only its address, and keeps your edits.
#
# Sizes each PodGroup of scheduling.x-k8s.io/v1alpha1.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: spark-sizing-coscheduling
  annotations:
    # For the audit scanner's reports.
    io.kubewarden.policy.category: Resource validation
    io.kubewarden.policy.severity: medium
spec:
  module: registry://registry.example.com/spark-sizing-policy:v0.1.0
  mode: protect
  mutating: true
  # An outage of the PolicyServer must stop no pod.
  failurePolicy: Ignore
  namespaceSelector:
    matchExpressions:
      - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
  rules:
    - apiGroups: [scheduling.x-k8s.io]
      apiVersions: [v1alpha1]
      resources: [podgroups]
      operations: [CREATE, UPDATE]
  matchConditions:
    - name: may-be-sparks
      expression: >-
        object.metadata.?name.orValue('').matches('^(spark-[0-9a-f]{32}|.+-[0-9]+)-podgroup$')
        || object.metadata.?annotations.orValue({}).exists(key, key.startsWith('spark-sizing/'))
        || 'spark.operator/spark-app-name' in object.metadata.?labels.orValue({})
        || object.metadata.?ownerReferences.orValue([]).exists(owner, owner.kind == 'SparkApplication')
    - name: more-than-a-status-update
      expression: >-
        request.operation == 'CREATE'
        || object.?spec != oldObject.?spec
        || object.metadata.?annotations != oldObject.metadata.?annotations
        || object.metadata.?labels != oldObject.metadata.?labels
        || object.metadata.?ownerReferences != oldObject.metadata.?ownerReferences
        || (object.?status.?phase.orValue('') == '' && oldObject.?status.?phase.orValue('') != '')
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
