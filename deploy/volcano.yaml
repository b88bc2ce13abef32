# `make generate` writes this file afresh. `make stamp` changes only its address, and keeps your edits.
#
# policy.yaml's policy for each PodGroup of scheduling.volcano.sh/v1beta1, for applying alone.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: spark-sizing-volcano
  annotations:
    # For the audit scanner's reports.
    io.kubewarden.policy.category: Resource validation
    io.kubewarden.policy.severity: medium
    # With these two, a kustomization that lists both files gets the policy once. The API server
    # ignores the namespace of a cluster-wide resource.
    config.kubernetes.io/local-config: "true"
  namespace: kubewarden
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
    - apiGroups: [scheduling.volcano.sh]
      apiVersions: [v1beta1]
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
    - name: not-made-by-volcano
      expression: >-
        !object.metadata.?name.orValue('').matches('^podgroup-[0-9a-f-]{36}$')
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
