{{/*
As JSON, the wanted policies, and those that are being replaced, each with the revision that it was
`replacedIn`.

An installed policy keeps each kind until the successor for that kind is active. One that is replaced
whole then stays while Helm's history, of ten revisions, may need it: a rollback would delete its
successor at once.
*/}}
{{- define "spark-sizing.policies" -}}
  {{- $policies := include "spark-sizing.wanted" . | fromJson -}}
  {{- $own := dict -}}
  {{- range include "spark-sizing.installed" . | fromJsonArray -}}
    {{- if and (eq (dig "labels" "app.kubernetes.io/instance" "" .metadata) $.Release.Name) (not .metadata.deletionTimestamp) -}}
      {{- $_ := set $own .metadata.name . -}}
    {{- end -}}
  {{- end -}}

  {{- $unserved := list -}}
  {{- $targets := list -}}
  {{- range $name, $policy := $policies -}}
    {{- $live := get $own $name | default dict -}}
    {{- include "spark-sizing.refuseUnchangeable" (list $ $live) -}}
    {{- range ternary list $policy.targets (hasKey $policy "isTwin") -}}
      {{- $targets = append $targets . -}}
      {{- if not (and (eq (dig "status" "policyStatus" "" $live) "active") (include "spark-sizing.judges" (list $live .))) -}}
        {{- $unserved = append $unserved . -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}

  {{- range $name, $live := $own -}}
    {{- $wanted := get $policies $name | default dict -}}
    {{- $given := list -}}
    {{- $isNeeded := false -}}
    {{- $isFixed := false -}}
    {{- range $targets -}}
      {{- if and (include "spark-sizing.judges" (list $live .)) (not (has . ($wanted.targets | default list))) -}}
        {{- $given = append $given . -}}
        {{- $isNeeded = or $isNeeded (has . $unserved) -}}
        {{- $isFixed = or $isFixed (eq .patched "always") -}}
      {{- end -}}
    {{- end -}}
    {{- $replacedIn := dig "annotations" "spark-sizing/replaced-in-revision" "" $live.metadata -}}
    {{- $isRemembered := and $replacedIn (lt (sub $.Release.Revision (atoi $replacedIn)) 10) -}}
    {{- if and $wanted $isNeeded -}}
      {{- $_ := set (set $wanted "targets" (concat $given $wanted.targets)) "isHandingOver" true -}}
    {{- else if and (not $wanted) $given (or $isNeeded $isRemembered) -}}
      {{- $replaced := dict "targets" $given "isMutating" $live.spec.mutating "replacedIn" ($replacedIn | default $.Release.Revision | toString) -}}
      {{- $_ := set $replaced "isLabelled" (hasPrefix (printf "%s-pods-" $.Release.Name) $name) -}}
      {{- if and $isFixed (not $live.spec.mutating) -}}
        {{- $_ := set $replaced "isTwin" true -}}
      {{- end -}}
      {{- $_ := set $policies $name $replaced -}}
    {{- end -}}
  {{- end -}}
  {{- toJson $policies -}}
{{- end -}}

{{/* Not empty if an installed policy's rules name a target. */}}
{{- define "spark-sizing.judges" -}}
  {{- $target := last . -}}
  {{- range dig "spec" "rules" list (first .) -}}
    {{- if and (has $target.group .apiGroups) (has (base $target.apiVersion) .apiVersions) (has (first $target.resources) .resources) -}}
      true
    {{- end -}}
  {{- end -}}
{{- end -}}

{{/* Kubewarden would refuse these halfway through an upgrade, after the grants had moved. */}}
{{- define "spark-sizing.refuseUnchangeable" -}}
  {{- $values := (first .).Values -}}
  {{- $advice := "Install a second release with the new values, run the wait that it prints, and then uninstall this one" -}}
  {{- with (last .).spec -}}
    {{- if ne .policyServer $values.policyServer.name -}}
      {{- fail (printf "policyServer.name: Kubewarden lets no policy leave its server, %s. %s" .policyServer $advice) -}}
    {{- else if and (eq .mode "protect") (eq $values.mode "monitor") -}}
      {{- fail (printf "mode: Kubewarden lets no policy go back to monitor, so set settings.enforce to false. Or: %s" $advice) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
