# The twin of policy.yaml. It runs after every mutating webhook, so it judges the object that is
# stored, and the audit scanner reports what it denies. Keep its other settings equal to policy.yaml's.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: spark-sizing-validate
spec:
  module: registry://registry.example.com/spark-sizing-policy:v0.1.0
  mode: protect
  mutating: false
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
  settings: {mutate: false}
