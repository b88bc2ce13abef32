# The policy for Kubernetes' built-in kinds. It needs no permissions beyond a default
# PolicyServer's. docs/install.md says how to install it, and what deploy/ adds.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: spark-sizing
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
  matchConditions:
    - name: no-configmap-but-a-drivers
      expression: >-
        request.resource.resource != 'configmaps'
        || (object.metadata.?name.orValue('').matches('spark-drv.*-conf-map$')
        && 'spark.properties' in object.?data.orValue({}))
    # A condition that runs over CEL's cost limit fails, and the policy is then skipped. So a pod that
    # is too large to search is sent unread.
    - name: no-pod-but-a-possible-spark
      expression: >-
        request.kind.kind == 'ConfigMap'
        || [request.kind.kind == 'Pod' ? object : object.spec.template].exists(pod,
        ['spark-role', 'oshinko-type', 'radanalytics.io/podType'].exists(key, pod.?metadata.?labels[?key].hasValue())
        || ['spark-sizing/role', 'spark-sizing/conf'].exists(key, pod.?metadata.?annotations[?key].hasValue())
        || size(pod.spec.containers) > 16
        || pod.spec.containers.exists(c,
        (has(c.env) && (size(c.env) > 512 || c.env.exists(variable, variable.name.startsWith('SPARK_'))))
        || [([c.name, dyn(c.?image.orValue(''))] + c.?command.orValue([]) + c.?args.orValue([])).join(' ')]
        .exists(text, size(text) > 16384 || text.matches('spark|SPARK|start-'))))
        || (request.operation == 'UPDATE'
        && oldObject.?spec.?template.?metadata.?annotations[?'spark-sizing/filled'].hasValue())
  # The defaults. docs/settings.md describes them.
  settings:
    mutate: true
    lookups: false
    enforce: true
    repairConf: false
    rules: {}
    oversubscription:
      maxCpuRatio: null
      maxMemoryRatio: null
    dynamicAllocation:
      reserve: annotated
      reserveAnnotations: [spark-sizing/reserve-max-executors]
    headroom:
      factor: 0.1
      nonJvmFactor: null
      minimum: 384Mi
    standalone:
      executorMemory: 1Gi
      defaultWorker: {cores: 1, memory: 1Gi}
    ceilings:
      pod: {cpu: null, memory: null, resources: {}}
      application: {cpu: null, memory: null, executors: null, resources: {}}
      cluster: {cpu: null, memory: null, resources: {}}
    capacity:
      nodes: []
      queues: false
      quotas: false
      serviceAccount: kubewarden/policy-server
    profiles: []
