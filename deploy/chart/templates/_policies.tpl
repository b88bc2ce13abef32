{{/*
As JSON, by name, each policy's `targets`, and whether it `isMutating`, `isTwin` or `isLabelled`.

No setting changes a name: a new policy judges nothing until the PolicyServer's pods are replaced,
and if `mutating` changed in place, Kubewarden would leave the old webhook configuration behind. So a
policy that any settings could make patch is always a mutating one, named -fix.
*/}}
{{- define "spark-sizing.wanted" -}}
  {{- $subjects := dict -}}
  {{- range include "spark-sizing.present" (list . "targets.yaml") | fromJsonArray -}}
    {{- $isLabelled := and (eq $.Values.pods.filter "objectSelector") (hasPrefix "pods" (first .resources)) -}}
    {{- $subject := ternary "pods" .name $isLabelled -}}
    {{- $_ := set $subjects $subject (append (get $subjects $subject | default list) .) -}}
  {{- end -}}

  {{- $policies := dict -}}
  {{- range $subject, $targets := $subjects -}}
    {{- $name := printf "%s-%s" $.Release.Name $subject -}}
    {{- $isLabelled := eq $subject "pods" -}}
    {{- $isMutating := false -}}
    {{- $fixed := list -}}
    {{- range $targets -}}
      {{- $isMutating = or $isMutating (ne .patched "never") -}}
      {{- if eq .patched "always" -}}
        {{- $fixed = append $fixed . -}}
      {{- end -}}
    {{- end -}}
    {{- $policy := dict "targets" $targets "isMutating" $isMutating "isLabelled" $isLabelled -}}
    {{- $_ := set $policies (printf "%s-%s" $name (ternary "fix" "check" $isMutating)) $policy -}}
    {{- if and $.Values.twin $fixed -}}
      {{- $twin := dict "targets" $fixed "isMutating" false "isTwin" true "isLabelled" $isLabelled -}}
      {{- $_ := set $policies (printf "%s-check" $name) $twin -}}
    {{- end -}}
  {{- end -}}
  {{- toJson $policies -}}
{{- end -}}

{{/* Every policy of the release, as YAML. It is rendered once, and kept for the other templates. */}}
{{- define "spark-sizing.resources" -}}
  {{- if not (hasKey . "resources") -}}
    {{- $all := list -}}
    {{- range $name, $policy := include "spark-sizing.policies" . | fromJson -}}
      {{- $all = append $all (include "spark-sizing.resource" (list $ $name $policy)) -}}
    {{- end -}}
    {{- $_ := set . "resources" (join "\n---\n" $all) -}}
  {{- end -}}
  {{- .resources -}}
{{- end -}}

{{/* The name of the marker, or nothing where the cluster has no Kubewarden to wait for. */}}
{{- define "spark-sizing.marker" -}}
  {{- if .Capabilities.APIVersions.Has "policies.kubewarden.io/v1/ClusterAdmissionPolicyGroup" -}}
    {{- printf "%s-in-force-%s" .Release.Name (include "spark-sizing.resources" . | sha256sum | trunc 10) -}}
  {{- end -}}
{{- end -}}

{{/* Kubewarden drops a namespaceSelector's matchLabels, so every selector is given as expressions. */}}
{{- define "spark-sizing.expressions" -}}
  {{- $expressions := .matchExpressions | default list -}}
  {{- range $key, $value := .matchLabels -}}
    {{- $expressions = append $expressions (dict "key" $key "operator" "In" "values" (list $value)) -}}
  {{- end -}}
  {{- toJson $expressions -}}
{{- end -}}
