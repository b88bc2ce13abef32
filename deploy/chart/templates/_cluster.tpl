{{/* As JSON, the entries of one of the chart's lists whose kinds this cluster has. */}}
{{- define "spark-sizing.present" -}}
  {{- $root := first . -}}
  {{- $served := $root.Capabilities.APIVersions -}}
  {{- $present := list -}}
  {{- range $entry := $root.Files.Get (last .) | fromYamlArray -}}
    {{- $isPresent := true -}}
    {{- if $entry.integration -}}
      {{- /* `helm template --api-versions` may be given a group's version with none of its kinds. */ -}}
      {{- $hasKinds := false -}}
      {{- range $served -}}
        {{- $hasKinds = or $hasKinds (hasPrefix (printf "%s/" $entry.apiVersion) .) -}}
      {{- end -}}
      {{- $isPresent = $served.Has (ternary (printf "%s/%s" $entry.apiVersion $entry.kind) $entry.apiVersion $hasKinds) -}}
      {{- /* Without a cluster, Helm assumes every version that Kubernetes has ever had. */ -}}
      {{- if hasPrefix "scheduling.k8s.io/" $entry.apiVersion -}}
        {{- $isPresent = and $isPresent $hasKinds -}}
      {{- end -}}
      {{- $chosen := get ($root.Values.integrations | default dict) $entry.integration -}}
      {{- if kindIs "bool" $chosen -}}
        {{- $isPresent = $chosen -}}
      {{- end -}}
    {{- end -}}
    {{- if $isPresent -}}
      {{- $group := ternary (dir $entry.apiVersion) "" (contains "/" $entry.apiVersion) -}}
      {{- $present = append $present (set $entry "group" $group) -}}
    {{- end -}}
  {{- end -}}
  {{- toJson $present -}}
{{- end -}}

{{/* As JSON, the kinds that these settings look up in this cluster. */}}
{{- define "spark-sizing.lookups" -}}
  {{- $uses := (include "spark-sizing.settings" . | fromJson).uses -}}
  {{- $needed := list -}}
  {{- range include "spark-sizing.present" (list . "lookups.yaml") | fromJsonArray -}}
    {{- if get $uses .for -}}
      {{- $needed = append $needed (omit . "for" "integration") -}}
    {{- end -}}
  {{- end -}}
  {{- uniq $needed | toJson -}}
{{- end -}}

{{/* As JSON, every policy in the cluster, if there is one to ask. They are looked up once. */}}
{{- define "spark-sizing.installed" -}}
  {{- if not (hasKey . "installed") -}}
    {{- $_ := set . "installed" list -}}
    {{- if .Capabilities.APIVersions.Has "policies.kubewarden.io/v1/ClusterAdmissionPolicy" -}}
      {{- $_ := set . "installed" ((lookup "policies.kubewarden.io/v1" "ClusterAdmissionPolicy" "" "").items | default list) -}}
    {{- end -}}
  {{- end -}}
  {{- toJson .installed -}}
{{- end -}}

{{- define "spark-sizing.labels" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}
