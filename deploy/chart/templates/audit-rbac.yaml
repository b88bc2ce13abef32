{{- $rules := list }}
{{- /* The scanner has the role `view`, which covers only the built-in kinds. */}}
{{- range include "spark-sizing.present" (list . "targets.yaml") | fromJsonArray }}
{{- if and .integration $.Values.backgroundAudit }}
{{- $rules = append $rules (dict "apiGroups" (list .group) "resources" .resources "verbs" (list "list")) }}
{{- end }}
{{- end }}
{{- with uniq $rules }}
{{- $server := (include "spark-sizing.settings" $ | fromJson).account }}
{{- $account := ($.Values.auditScanner | default dict).serviceAccount | default (printf "%s/audit-scanner" (dir $server)) }}
{{- include "spark-sizing.grant" (list $ "auditor" . $account) }}
{{- end }}
