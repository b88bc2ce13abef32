# Gets of the Kueue queue that a job names. policy.yaml grants Volcano's.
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
  # The default PolicyServer's account, where Kubewarden's charts put it.
  - kind: ServiceAccount
    name: policy-server
    namespace: kubewarden
