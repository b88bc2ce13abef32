# The policy for Kubernetes' built-in kinds. It needs no permissions beyond a default
# PolicyServer's. docs/rollout.md says how to install it, and what deploy/ adds.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: spark-sizing
spec:
  module: registry://registry.example.com/spark-sizing-policy:v0.1.0
  mode: protect
  mutating: true
  # Every pod is sent to the policy, so an outage of the PolicyServer must not stop them.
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
