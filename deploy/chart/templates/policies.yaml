{{- $module := required "module is required, such as --set module=registry://HOST/PATH/spark-sizing-policy:TAG" .Values.module }}
{{- $settings := (include "spark-sizing.settings" . | fromJson).settings }}
{{- $lookups := include "spark-sizing.lookups" . | fromJsonArray }}
{{- $conditions := .Files.Get "conditions.yaml" | fromYaml }}
{{- range $name, $policy := include "spark-sizing.policies" . | fromJson }}
{{- $used := list }}
{{- $objects := include "spark-sizing.expressions" ($.Values.objectSelector | default dict) | fromJsonArray }}
{{- if eq (first $policy.targets).name "pods" }}
{{- $objects = append $objects (dict "key" $.Values.pods.label "operator" "Exists") }}
{{- end }}
---
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: {{ $name }}
  labels: {{- include "spark-sizing.labels" $ | nindent 4 }}
spec:
  module: {{ $module | quote }}
  policyServer: {{ $.Values.policyServer.name | quote }}
  mode: {{ $.Values.mode }}
  mutating: {{ $policy.isMutating | default false }}
  failurePolicy: {{ $.Values.failurePolicy }}
  backgroundAudit: {{ $.Values.backgroundAudit }}
  {{- with include "spark-sizing.expressions" ($.Values.namespaceSelector | default dict) | fromJsonArray }}
  namespaceSelector:
    matchExpressions: {{- toYaml . | nindent 6 }}
  {{- end }}
  {{- with $objects }}
  objectSelector:
    matchExpressions: {{- toYaml . | nindent 6 }}
  {{- end }}
  rules:
    {{- range $policy.targets }}
    {{- $used = concat $used (.conditions | default list) }}
    - apiGroups: [{{ .group | quote }}]
      apiVersions: [{{ base .apiVersion }}]
      resources: {{ toJson .resources }}
      operations: {{ toJson .operations }}
    {{- end }}
  {{- with uniq $used }}
  matchConditions:
    {{- range . }}
    {{- list (get $conditions .) | toYaml | nindent 4 }}
    {{- end }}
  {{- end }}
  {{- with $lookups }}
  # Waiting for a look-up counts as evaluation, which is otherwise denied after 2 seconds. This is
  # the webhook's own timeout, after which failurePolicy decides.
  timeoutEvalSeconds: 10
  contextAwareResources:
    {{- range . }}
    - {apiVersion: {{ .apiVersion }}, kind: {{ .kind }}}
    {{- end }}
  {{- end }}
  settings: {{- ternary (set (deepCopy $settings) "mutate" false) $settings (hasKey $policy "isTwin") | toYaml | nindent 4 }}
{{- end }}
