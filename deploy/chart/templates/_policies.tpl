{{/*
As JSON, by name, each policy's `targets`, and whether it `isMutating` or `isTwin`.

A name ends in -fix or -check. If `mutating` changed under one name, Kubewarden would leave the old
webhook configuration behind.
*/}}
{{- define "spark-sizing.policies" -}}
  {{- $chosen := include "spark-sizing.settings" . | fromJson -}}
  {{- $mutates := dig "mutate" true $chosen.settings -}}
  {{- $installed := include "spark-sizing.installed" . | fromJsonArray -}}

  {{- $subjects := dict -}}
  {{- range include "spark-sizing.present" (list . "targets.yaml") | fromJsonArray -}}
    {{- if and (eq $.Values.pods.filter "objectSelector") (hasPrefix "pods" (first .resources)) -}}
      {{- $_ := set (unset . "conditions") "name" "pods" -}}
    {{- end -}}
    {{- $_ := set $subjects .name (append (get $subjects .name | default list) .) -}}
  {{- end -}}

  {{- $policies := dict -}}
  {{- range $subject, $targets := $subjects -}}
    {{- $name := printf "%s-%s" $.Release.Name $subject -}}
    {{- /* Keeping a repaired value when a manifest is applied again is a patch too. */ -}}
    {{- $keeps := $.Values.keepRepairs -}}
    {{- if not (kindIs "bool" $keeps) -}}
      {{- $keeps = or (has (printf "%s-fix" $name) $installed) (has (printf "spark-sizing-%s-repair" $subject) $installed) -}}
    {{- end -}}
    {{- $fixed := list -}}
    {{- $isRepaired := false -}}
    {{- range $targets -}}
      {{- if eq .patched "always" -}}
        {{- $fixed = append $fixed . -}}
      {{- else if eq .patched "repairs" -}}
        {{- $isRepaired = or $chosen.uses.repairConf $keeps -}}
      {{- end -}}
    {{- end -}}
    {{- if and $mutates (or $fixed $isRepaired) -}}
      {{- $_ := set $policies (printf "%s-fix" $name) (dict "targets" $targets "isMutating" true) -}}
      {{- if and $.Values.twin $fixed -}}
        {{- $_ := set $policies (printf "%s-check" $name) (dict "targets" $fixed "isTwin" true) -}}
      {{- end -}}
    {{- else -}}
      {{- $_ := set $policies (printf "%s-check" $name) (dict "targets" $targets) -}}
    {{- end -}}
  {{- end -}}
  {{- toJson $policies -}}
{{- end -}}

{{/* Kubewarden drops a namespaceSelector's matchLabels, so every selector is given as expressions. */}}
{{- define "spark-sizing.expressions" -}}
  {{- $expressions := .matchExpressions | default list -}}
  {{- range $key, $value := .matchLabels -}}
    {{- $expressions = append $expressions (dict "key" $key "operator" "In" "values" (list $value)) -}}
  {{- end -}}
  {{- toJson $expressions -}}
{{- end -}}
