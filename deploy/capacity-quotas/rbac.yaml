# Kubewarden answers a list from a watch, and waits for ever if either is forbidden. So the policy
# first asks for a SubjectAccessReview of `capacity.serviceAccount`. If you change the subject
# below, change that setting with it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: spark-sizing-capacity-quotas
rules:
  - apiGroups: [""]
    resources: [resourcequotas, limitranges]
    verbs: [list, watch]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: spark-sizing-capacity-quotas
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: spark-sizing-capacity-quotas
subjects:
  # The default PolicyServer's account, where Kubewarden's charts put it.
  - kind: ServiceAccount
    name: policy-server
    namespace: kubewarden
