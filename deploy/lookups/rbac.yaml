# All that look-ups need: gets by name. The policy never reads a Secret.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: spark-sizing-lookups
rules:
  - apiGroups: [""]
    resources: [configmaps, namespaces, pods]
    verbs: [get]
  - apiGroups: [scheduling.volcano.sh, scheduling.x-k8s.io]
    resources: [podgroups]
    verbs: [get]
  - apiGroups: [sparkoperator.k8s.io, spark.apache.org]
    resources: [sparkapplications]
    verbs: [get]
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
  # The default PolicyServer's account, where Kubewarden's charts put it.
  - kind: ServiceAccount
    name: policy-server
    namespace: kubewarden
