{{- with include "spark-sizing.marker" . -}}
# It judges nothing. A policy stays active while its server still has the old settings, but this is
# new whenever they are. It is applied after the policies, and turns active once every pod has them.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicyGroup
metadata:
  name: {{ . }}
  labels: {{- include "spark-sizing.labels" $ | nindent 4 }}
spec:
  policyServer: {{ $.Values.policyServer.name | quote }}
  failurePolicy: Ignore
  backgroundAudit: false
  rules:
    - {apiGroups: [spark-sizing.invalid], apiVersions: [v1], resources: [nothing], operations: [CREATE]}
  policies:
    sizing: {module: {{ $.Values.module | quote }}}
  expression: sizing()
  message: never called
{{- end }}
