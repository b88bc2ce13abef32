{{/* One ClusterAdmissionPolicy, from the root, its name and its entry in "spark-sizing.policies". */}}
{{- define "spark-sizing.resource" -}}
{{- $root := index . 0 }}
{{- $policy := index . 2 }}
{{- $values := $root.Values }}
{{- $settings := (include "spark-sizing.settings" $root | fromJson).settings }}
{{- if $policy.isTwin }}
{{- $_ := set $settings "mutate" false }}
{{- else if and $policy.replacedIn (not $policy.isMutating) }}
{{- $_ := set $settings "patchApplications" false }}
{{- end }}
{{- $objects := include "spark-sizing.expressions" ($values.objectSelector | default dict) | fromJsonArray }}
{{- if $policy.isLabelled }}
{{- $objects = append $objects (dict "key" $values.pods.label "operator" "Exists") }}
{{- end }}
{{- $conditions := $root.Files.Get "conditions.yaml" | fromYaml }}
{{- $used := list -}}
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: {{ index . 1 }}
  labels: {{- include "spark-sizing.labels" $root | nindent 4 }}
  annotations:
    io.kubewarden.policy.category: Resource validation
    io.kubewarden.policy.severity: medium
    {{- with $policy.replacedIn }}
    spark-sizing/replaced-in-revision: {{ quote . }}
    {{- end }}
spec:
  module: {{ required "module is required, such as --set module=registry://HOST/PATH/spark-sizing-policy:TAG" $values.module | quote }}
  policyServer: {{ $values.policyServer.name | quote }}
  mode: {{ $values.mode }}
  mutating: {{ $policy.isMutating }}
  failurePolicy: {{ $values.failurePolicy }}
  backgroundAudit: {{ and $values.backgroundAudit (not $policy.replacedIn) }}
  {{- with include "spark-sizing.expressions" ($values.namespaceSelector | default dict) | fromJsonArray }}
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
  {{- if and $used (not $policy.isLabelled) }}
  matchConditions:
    {{- range uniq $used }}
    {{- list (get $conditions .) | toYaml | nindent 4 }}
    {{- end }}
  {{- end }}
  {{- with include "spark-sizing.lookups" $root | fromJsonArray }}
  # Waiting for a look-up counts as evaluation, which is otherwise denied after 2 seconds. This is
  # the webhook's own timeout, after which failurePolicy decides.
  timeoutEvalSeconds: 10
  contextAwareResources:
    {{- range . }}
    - {apiVersion: {{ .apiVersion }}, kind: {{ .kind }}}
    {{- end }}
  {{- end }}
  settings: {{- toYaml $settings | nindent 4 }}
{{- end -}}
