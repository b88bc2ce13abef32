{{- $chosen := include "spark-sizing.settings" . | fromJson }}
{{- with include "spark-sizing.lookups" . | fromJsonArray }}
{{- $rules := list }}
{{- range . }}
{{- /* Kubewarden answers a list from a watch. A get and a review first prove that it may. */}}
{{- $verbs := ternary (list "get" "list" "watch") (list "get") (hasKey . "isListed") }}
{{- $rules = append $rules (dict "apiGroups" (list .group) "resources" (list .resource) "verbs" $verbs) }}
{{- end }}
{{- $rules = append $rules (dict "apiGroups" (list "authorization.k8s.io") "resources" (list "subjectaccessreviews") "verbs" (list "create")) }}
{{- include "spark-sizing.grant" (list $ "reader" (uniq $rules) $chosen.account) }}
{{- end }}
