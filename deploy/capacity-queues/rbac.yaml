# `make generate` writes this file afresh. `make stamp` keeps your edits.
#
# Gets of the queue that a job names. policy.yaml grants Volcano's.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: spark-sizing-capacity-queues
rules:
  - apiGroups: [kueue.x-k8s.io]
    resources: [localqueues, clusterqueues]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: spark-sizing-capacity-queues
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: spark-sizing-capacity-queues
subjects:
  # The default PolicyServer's account, where Kubewarden's charts put it. If you change it, set
  # capacity.serviceAccount to match in every policy.
  - kind: ServiceAccount
    name: policy-server
    namespace: kubewarden
