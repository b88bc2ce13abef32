# `make generate` writes this file afresh. `make stamp` changes only its address, and keeps your edits.
#
# The twin of spark-sizing. It runs after every mutating webhook, so it judges the object
# that is stored, and the audit scanner reports what it denies. Keep their other settings equal.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: spark-sizing-validate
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
    - apiGroups: [""]
      apiVersions: [v1]
      resources: [pods]
      operations: [CREATE]
    - apiGroups: [""]
      apiVersions: [v1]
      resources: [pods/resize]
      operations: [UPDATE]
    - apiGroups: [apps]
      apiVersions: [v1]
      resources: [statefulsets, deployments, daemonsets]
      operations: [CREATE, UPDATE]
  matchConditions:
    - name: no-pod-but-a-possible-spark
      expression: >-
        request.kind.kind in ['ConfigMap', 'Scale']
        || [request.kind.kind == 'Pod' ? object : (request.kind.kind == 'CronJob' ? object.spec.jobTemplate : object).spec.template].exists(pod, ['spark-role', 'oshinko-type', 'radanalytics.io/podType'].exists(key, pod.?metadata.?labels[?key].hasValue())
        || ['spark-sizing/role', 'spark-sizing/conf'].exists(key, pod.?metadata.?annotations[?key].hasValue())
        || size(pod.spec.containers) > 16
        || pod.spec.containers.exists(c, (has(c.env) && (size(c.env) > 512
        || c.env.exists(variable, variable.name.startsWith('SPARK_')
        || variable.name == 'PYSPARK_SUBMIT_ARGS'
        || variable.name == 'SPARKR_SUBMIT_ARGS')))
        || [([c.name, dyn(c.?image.orValue(''))] + c.?command.orValue([]) + c.?args.orValue([])).join(' ')] .exists(text, size(text) > 16384
        || text.matches('spark|SPARK|start-'))))
        || (request.operation == 'UPDATE' && oldObject.?spec.?template.?metadata.?annotations[?'spark-sizing/filled'].hasValue())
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
  settings: {mutate: false}
