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
  {{- /* The module cannot see its mode. */ -}}
  {{- $_ := unset $settings "monitor" -}}
  {{- if eq .Values.mode "monitor" -}}
    {{- $_ := set $settings "monitor" true -}}
  {{- end -}}

  {{- $uses := dict "lookups" (dig "lookups" true $settings) -}}
  {{- $usual := "kubewarden/policy-server" -}}
  {{- $account := .Values.policyServer.serviceAccount -}}
  {{- $stated := dig "capacity" "serviceAccount" "" $settings -}}
  {{- if and $stated (or (not $account) (eq $account $usual)) -}}
    {{- $account = $stated -}}
  {{- else if and $uses.lookups (not $account) -}}
    {{- $account = include "spark-sizing.serverAccount" . -}}
  {{- end -}}
  {{- $account = $account | default $usual -}}
  {{- if and (not $stated) (ne $account $usual) -}}
    {{- include "spark-sizing.merge" (list $settings (dict "capacity" (dict "serviceAccount" $account))) -}}
  {{- end -}}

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
    {{- /* The schema counts each map alone, but a profile's goes over the top level's. */ -}}
    {{- range $section, $ceiling := $merged.ceilings -}}
      {{- if gt (len ($ceiling.resources | default dict)) 32 -}}
        {{- fail (printf "%s.ceilings.%s.resources: must have at most 32 items, with those of the top level" $path $section) -}}
      {{- end -}}
    {{- end -}}
    {{- range $switch := list "queues" "quotas" -}}
      {{- if dig "capacity" $switch false $merged -}}
        {{- if not $uses.lookups -}}
          {{- fail (printf "%s.capacity.%s: needs lookups: true" $path $switch) -}}
        {{- end -}}
        {{- $_ := set $uses $switch true -}}
      {{- end -}}
    {{- end -}}
    {{- /* Permission to list must be checked for the account that lists. */ -}}
    {{- $checked := dig "capacity" "serviceAccount" $usual $merged -}}
    {{- if and $uses.lookups (ne $checked $account) -}}
      {{- fail (printf "%s.capacity.serviceAccount: is %s, but the PolicyServer runs as %s; set it to that" $path $checked $account) -}}
    {{- end -}}
  {{- end -}}
  {{- if and (kindIs "bool" .Values.keepRepairs) (not .Values.keepRepairs) (not $uses.repairConf) -}}
    {{- $_ := set $settings "patchApplications" false -}}
  {{- end -}}
  {{- dict "settings" $settings "account" $account "uses" $uses | toJson -}}
{{- end -}}
