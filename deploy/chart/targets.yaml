# What is judged. The targets of one name share a policy. A CRD has one to itself, since the audit
# scanner skips a whole policy if the cluster lacks one of its resources.
#
# `patched` is `always`, `repairs` for only with repairConf, or `never`.
- name: built-in
  apiVersion: v1
  resources: [pods]
  operations: [CREATE]
  patched: always
  conditions: [pod]
- name: built-in
  apiVersion: v1
  resources: [pods/resize]
  operations: [UPDATE]
  patched: always
  conditions: [pod]
- name: built-in
  apiVersion: v1
  resources: [configmaps]
  operations: [CREATE]
  patched: repairs
  conditions: [config-map]
- name: built-in
  apiVersion: apps/v1
  resources: [statefulsets, deployments, daemonsets]
  operations: [CREATE, UPDATE]
  patched: always
  conditions: [pod]
- name: volcano
  integration: volcano
  apiVersion: scheduling.volcano.sh/v1beta1
  kind: PodGroup
  resources: [podgroups]
  operations: [CREATE, UPDATE]
  patched: always
  conditions: [group, volcano-update, volcanos-own]
- name: coscheduling
  integration: coscheduling
  apiVersion: scheduling.x-k8s.io/v1alpha1
  kind: PodGroup
  resources: [podgroups]
  operations: [CREATE, UPDATE]
  patched: always
  conditions: [group, coscheduling-update]
- name: kubernetes-podgroup
  integration: kubernetes-podgroup
  apiVersion: scheduling.k8s.io/v1alpha2
  kind: PodGroup
  resources: [podgroups]
  operations: [CREATE]
  patched: never
- name: kubeflow-application
  integration: kubeflow
  apiVersion: sparkoperator.k8s.io/v1beta2
  kind: SparkApplication
  resources: [sparkapplications]
  operations: [CREATE, UPDATE]
  patched: repairs
- name: kubeflow-schedule
  integration: kubeflow
  apiVersion: sparkoperator.k8s.io/v1beta2
  kind: ScheduledSparkApplication
  resources: [scheduledsparkapplications]
  operations: [CREATE, UPDATE]
  patched: repairs
- name: kubeflow-connect
  integration: kubeflow
  apiVersion: sparkoperator.k8s.io/v1alpha1
  kind: SparkConnect
  resources: [sparkconnects]
  operations: [CREATE, UPDATE]
  patched: repairs
- name: apache-application
  integration: apache
  apiVersion: spark.apache.org/v1
  kind: SparkApplication
  resources: [sparkapplications]
  operations: [CREATE, UPDATE]
  patched: repairs
- name: apache-cluster
  integration: apache
  apiVersion: spark.apache.org/v1
  kind: SparkCluster
  resources: [sparkclusters]
  operations: [CREATE, UPDATE]
  patched: never
