# docs/install.md describes each value.

# The module's address, such as registry://HOST/PATH/spark-sizing-policy:TAG. A published chart has it.
module: ""

# safe, default, strict or reserved. Each is a file in presets/.
preset: default
# These go over the preset's, key by key. docs/settings.md lists them.
settings: {}

# protect or monitor, which the setting `monitor` follows. Kubewarden lets no policy go back to monitor.
mode: protect
# Beside each policy that patches, a second one that checks the object as it will be stored.
twin: false
# Whether applications keep their repaired values once repairConf is off.
keepRepairs: true

pods:
  # How the API server picks the pods to send: matchConditions, or objectSelector for only those
  # that have the label below.
  filter: matchConditions
  label: spark-role

# To exempt workloads.
namespaceSelector:
  matchExpressions:
    - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
objectSelector: {}

# With Ignore, objects are admitted unjudged while the PolicyServer is down.
failurePolicy: Ignore
backgroundAudit: true

policyServer:
  name: default
  # NAMESPACE/NAME of the account that it runs as, which is granted the look-ups. Empty, it is read
  # from the cluster, or is kubewarden/policy-server where Helm renders without one.
  serviceAccount: ""

auditScanner:
  # NAMESPACE/NAME of the account that it runs as, which may then list each judged kind. Empty, it is
  # audit-scanner, in the PolicyServer's namespace.
  serviceAccount: ""

# `make generate` writes the rest of this file.
# Each of these can be set to true or false. One that is left out counts if the cluster has its CRDs.
#   volcano, coscheduling, kubernetes-podgroup, kubeflow, apache, kueue
integrations: {}
