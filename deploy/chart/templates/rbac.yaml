{{- $chosen := include "spark-sizing.settings" . | fromJson }}
{{- with include "spark-sizing.lookups" . | fromJsonArray }}
{{- $rules := list }}
{{- range . }}
{{- /* Kubewarden answers a list from a watch. A get and a review first prove that it may. */}}
{{- $verbs := ternary (list "get" "list" "watch") (list "get") (hasKey . "isListed") }}
{{- $rules = append $rules (dict "apiGroups" (list .group) "resources" (list .resource) "verbs" $verbs) }}
{{- end }}
{{- $rules = append $rules (dict "apiGroups" (list "authorization.k8s.io") "resources" (list "subjectaccessreviews") "verbs" (list "create")) }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $.Release.Name }}-reader
  labels: {{- include "spark-sizing.labels" $ | nindent 4 }}
rules: {{- uniq $rules | toYaml | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $.Release.Name }}-reader
  labels: {{- include "spark-sizing.labels" $ | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ $.Release.Name }}-reader
subjects:
  - kind: ServiceAccount
    namespace: {{ dir $chosen.account | quote }}
    name: {{ base $chosen.account | quote }}
{{- end }}
