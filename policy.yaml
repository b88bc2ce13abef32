# `make generate` writes this file afresh. `make stamp` changes only its address, and keeps your edits.
#
# Two policies, for Kubernetes' built-in kinds and for Volcano's PodGroups, and their permissions.
# Give both the same mode, selectors and settings, or set those once in deploy/kustomization.yaml.
# docs/install.md says how to install them, and what deploy/ adds.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: spark-sizing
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
    - name: no-configmap-but-a-drivers
      expression: >-
        request.resource.resource != 'configmaps'
        || (object.metadata.?name.orValue('').matches('spark-drv.*-conf-map$') && 'spark.properties' in object.?data.orValue({}))
    - name: no-scale-but-a-possible-sparks-growth
      expression: >-
        request.kind.kind != 'Scale'
        || (object.?spec.?replicas.orValue(0) > oldObject.?spec.?replicas.orValue(0) && [object.metadata.name, object.?status.?selector.orValue('')] .exists(text, text.matches('(?i)spark|worker|oshinko-type|radanalytics.io/podType')))
    - name: no-job-of-a-cronjob
      expression: >-
        request.kind.kind != 'Job'
        || !object.metadata.?ownerReferences.orValue([]).exists(owner, owner.kind == 'CronJob')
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
  # The defaults, which docs/settings.md describes. With `mode: monitor`, set `monitor` too.
  settings:
    mutate: true
    lookups: true
    monitor: false
    enforce: true
    repairConf: false
    patchApplications: true
    rules: {}
    oversubscription:
      maxCpuRatio: null
      maxMemoryRatio: null
    dynamicAllocation:
      reserve: annotated
      reserveAnnotations:
      - spark-sizing/reserve-max-executors
    headroom:
      factor: 0.1
      nonJvmFactor: null
      minimum: 384Mi
    standalone:
      executorMemory: 1024Mi
      defaultWorker:
        cores: 1
        memory: 1024Mi
    ceilings:
      pod:
        cpu: null
        memory: null
        resources: {}
      application:
        cpu: null
        memory: null
        executors: null
        resources: {}
      cluster:
        cpu: null
        memory: null
        resources: {}
    capacity:
      nodes: []
      queues: false
      quotas: false
      serviceAccount: kubewarden/policy-server
    profiles: []
---
# A policy of its own, since the audit scanner skips one that names a resource which the cluster
# lacks. Without that resource it is never called.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: spark-sizing-volcano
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
---
# What the policies here and in deploy/ look up. They never read a Secret.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: spark-sizing-lookups
rules:
  - apiGroups: [""]
    resources: [configmaps, namespaces]
    verbs: [get]
  - apiGroups: [""]
    resources: [pods, resourcequotas, limitranges]
    verbs: [get, list, watch]
  - apiGroups: [apps]
    resources: [statefulsets, deployments]
    verbs: [get]
  - apiGroups: [scheduling.volcano.sh]
    resources: [podgroups, queues]
    verbs: [get]
  - apiGroups: [scheduling.x-k8s.io]
    resources: [podgroups]
    verbs: [get]
  - apiGroups: [sparkoperator.k8s.io]
    resources: [sparkapplications]
    verbs: [get]
  - apiGroups: [spark.apache.org]
    resources: [sparkapplications, sparkclusters]
    verbs: [get]
  # Kubewarden answers a list from a watch, and waits for ever if it is forbidden. So the policy
  # first proves its access, with a get and a SubjectAccessReview.
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: spark-sizing-lookups
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: spark-sizing-lookups
subjects:
  # The default PolicyServer's account, where Kubewarden's charts put it. If you change it, set
  # capacity.serviceAccount to match in every policy.
  - kind: ServiceAccount
    name: policy-server
    namespace: kubewarden
---
# What the audit scanner must list. It has the role `view`, which covers only the built-in kinds.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: spark-sizing-audit
rules:
  - apiGroups: [scheduling.volcano.sh]
    resources: [podgroups]
    verbs: [list]
  - apiGroups: [scheduling.x-k8s.io]
    resources: [podgroups]
    verbs: [list]
  - apiGroups: [scheduling.k8s.io]
    resources: [podgroups]
    verbs: [list]
  - apiGroups: [sparkoperator.k8s.io]
    resources: [sparkapplications, scheduledsparkapplications, sparkconnects]
    verbs: [list]
  - apiGroups: [spark.apache.org]
    resources: [sparkapplications, sparkclusters]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: spark-sizing-audit
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: spark-sizing-audit
subjects:
  - kind: ServiceAccount
    name: audit-scanner
    namespace: kubewarden
