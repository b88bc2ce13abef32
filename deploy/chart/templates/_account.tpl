{{/*
NAMESPACE/NAME of the account that the PolicyServer runs as, or nothing where there is no cluster to
ask or no such server in it. It is looked up once, and kept for the other templates.
*/}}
{{- define "spark-sizing.serverAccount" -}}
  {{- if not (hasKey . "serverAccount") -}}
    {{- $account := "" -}}
    {{- if .Capabilities.APIVersions.Has "policies.kubewarden.io/v1/PolicyServer" -}}
      {{- with lookup "policies.kubewarden.io/v1" "PolicyServer" "" .Values.policyServer.name -}}
        {{- $name := dig "spec" "serviceAccountName" "" . | default "default" -}}
        {{- $account = printf "%s/%s" (include "spark-sizing.serverNamespace" .) $name -}}
      {{- end -}}
    {{- end -}}
    {{- $_ := set . "serverAccount" $account -}}
  {{- end -}}
  {{- .serverAccount -}}
{{- end -}}

{{/*
A PolicyServer is cluster-wide, and runs in the namespace of its Deployment. Anyone may give a
Deployment that name, so where several have it, none is granted anything on a guess.
*/}}
{{- define "spark-sizing.serverNamespace" -}}
  {{- $server := .metadata -}}
  {{- $name := printf "policy-server-%s" $server.name -}}
  {{- $named := list -}}
  {{- $owned := list -}}
  {{- range (lookup "apps/v1" "Deployment" "" "").items -}}
    {{- if eq .metadata.name $name -}}
      {{- $namespace := .metadata.namespace -}}
      {{- $named = append $named $namespace -}}
      {{- range .metadata.ownerReferences -}}
        {{- if eq .uid $server.uid -}}
          {{- $owned = append $owned $namespace -}}
        {{- end -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
  {{- /* A server that was installed a moment ago has no Deployment yet. */ -}}
  {{- $released := dig "annotations" "meta.helm.sh/release-namespace" "" $server | list | compact -}}
  {{- $namespaces := $owned | default $released | default $named -}}
  {{- if gt (len $namespaces) 1 -}}
    {{- fail (printf "policyServer.serviceAccount: set it to NAMESPACE/NAME, since each of these namespaces has a Deployment %s: %s" $name (join ", " $namespaces)) -}}
  {{- end -}}
  {{- first $namespaces | default "kubewarden" -}}
{{- end -}}

{{/* A ClusterRole and its binding, from the root, a name, the rules and NAMESPACE/NAME of an account. */}}
{{- define "spark-sizing.grant" -}}
{{- $root := index . 0 }}
{{- $name := printf "%s-%s" $root.Release.Name (index . 1) }}
{{- $account := index . 3 }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels: {{- include "spark-sizing.labels" $root | nindent 4 }}
rules: {{- index . 2 | toYaml | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  labels: {{- include "spark-sizing.labels" $root | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    namespace: {{ dir $account | quote }}
    name: {{ base $account | quote }}
{{- end -}}
