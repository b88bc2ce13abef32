{{/* Puts one map over another as a profile does: key by key, a list replaces, and null removes. */}}
{{- define "spark-sizing.merge" -}}
  {{- $into := first . -}}
  {{- range $key, $value := last . -}}
    {{- if kindIs "invalid" $value -}}
      {{- $_ := unset $into $key -}}
    {{- else if kindIs "map" $value -}}
      {{- $_ := set $into $key (get $into $key | default dict) -}}
      {{- include "spark-sizing.merge" (list (get $into $key) $value) -}}
    {{- else -}}
      {{- $_ := set $into $key $value -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{/* As JSON: `settings` for every policy, the `account` to grant, and what any profile `uses`. */}}
{{- define "spark-sizing.settings" -}}
  {{- $settings := .Files.Get (printf "presets/%s.yaml" .Values.preset) | fromYaml -}}
  {{- $own := .Values.settings | default dict | deepCopy -}}
  {{- /* A section whose entries are all commented out is null, and must not undo the preset. */ -}}
  {{- range $key, $value := $own -}}
    {{- if and (kindIs "invalid" $value) (kindIs "map" (get $settings $key)) -}}
      {{- $_ := unset $own $key -}}
    {{- end -}}
  {{- end -}}
  {{- include "spark-sizing.merge" (list $settings $own) -}}

  {{- $usual := "kubewarden/policy-server" -}}
  {{- $account := .Values.policyServer.serviceAccount -}}
  {{- $stated := dig "capacity" "serviceAccount" "" $settings -}}
  {{- if eq $account $usual -}}
    {{- $account = $stated | default $usual -}}
  {{- else if not $stated -}}
    {{- include "spark-sizing.merge" (list $settings (dict "capacity" (dict "serviceAccount" $account))) -}}
  {{- end -}}

  {{- $uses := dict "lookups" (get $settings "lookups") -}}
  {{- $each := list (list "settings" $settings) -}}
  {{- $names := list -}}
  {{- range $index, $profile := $settings.profiles -}}
    {{- $path := printf "settings.profiles[%d]" $index -}}
    {{- if has $profile.name $names -}}
      {{- fail (printf "%s.name: %q also names an earlier profile" $path $profile.name) -}}
    {{- end -}}
    {{- $names = append $names $profile.name -}}
    {{- if $profile.namespaceLabels -}}
      {{- if not $uses.lookups -}}
        {{- fail (printf "%s.namespaceLabels: needs lookups: true, to read the Namespace" $path) -}}
      {{- end -}}
      {{- $_ := set $uses "namespaceLabels" true -}}
    {{- end -}}
    {{- $merged := omit $settings "profiles" | deepCopy -}}
    {{- include "spark-sizing.merge" (list $merged ($profile.settings | default dict)) -}}
    {{- $each = append $each (list (printf "%s.settings" $path) $merged) -}}
  {{- end -}}

  {{- range $each -}}
    {{- $path := first . -}}
    {{- $merged := last . -}}
    {{- if $merged.repairConf -}}
      {{- $_ := set $uses "repairConf" true -}}
    {{- end -}}
    {{- range $switch := list "queues" "quotas" -}}
      {{- if dig "capacity" $switch false $merged -}}
        {{- if not $uses.lookups -}}
          {{- fail (printf "%s.capacity.%s: needs lookups: true" $path $switch) -}}
        {{- end -}}
        {{- $_ := set $uses $switch true -}}
      {{- end -}}
    {{- end -}}
    {{- /* A list that is checked for one account and refused to another never returns. */ -}}
    {{- $checked := dig "capacity" "serviceAccount" $usual $merged -}}
    {{- if and (dig "capacity" "quotas" false $merged) (ne $checked $account) -}}
      {{- fail (printf "%s.capacity.serviceAccount: is %s, but the PolicyServer runs as %s" $path $checked $account) -}}
    {{- end -}}
  {{- end -}}
  {{- dict "settings" $settings "account" $account "uses" $uses | toJson -}}
{{- end -}}
