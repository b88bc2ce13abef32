# `make generate` writes this file, from its template in xtask/generate/templates.
#
# What is judged. The targets of one name share a policy. A CRD has one to itself, since the audit
# scanner skips a whole policy if the cluster lacks one of its resources.
#
# `patched` is `always`, `repairs` for only with repairConf, or `never`.
- name: built-in
  apiVersion: v1
  resources: [pods]
  operations: [CREATE]
  patched: always
  conditions:
    - built-in/no-pod-but-a-possible-spark
- name: built-in
  apiVersion: v1
  resources: [pods/resize]
  operations: [UPDATE]
  patched: always
  conditions:
    - built-in/no-pod-but-a-possible-spark
- name: built-in
  apiVersion: v1
  resources: [configmaps]
  operations: [CREATE]
  patched: repairs
  conditions:
    - built-in/no-configmap-but-a-drivers
- name: built-in
  apiVersion: apps/v1
  resources: [statefulsets, deployments, daemonsets]
  operations: [CREATE, UPDATE]
  patched: always
  conditions:
    - built-in/no-pod-but-a-possible-spark
- name: built-in
  apiVersion: apps/v1
  resources: [statefulsets/scale, deployments/scale]
  operations: [UPDATE]
  patched: never
  conditions:
    - built-in/no-scale-but-a-possible-sparks-growth
- name: built-in
  apiVersion: batch/v1
  resources: [jobs]
  operations: [CREATE]
  patched: never
  conditions:
    - built-in/no-pod-but-a-possible-spark
    - built-in/no-job-of-a-cronjob
- name: built-in
  apiVersion: batch/v1
  resources: [cronjobs]
  operations: [CREATE, UPDATE]
  patched: never
  conditions:
    - built-in/no-pod-but-a-possible-spark
    - built-in/no-job-of-a-cronjob
- name: volcano
  integration: volcano
  kind: PodGroup
  apiVersion: scheduling.volcano.sh/v1beta1
  resources: [podgroups]
  operations: [CREATE, UPDATE]
  patched: always
  conditions:
    - volcano/may-be-sparks
    - volcano/more-than-a-status-update
    - volcano/not-made-by-volcano
- name: coscheduling
  integration: coscheduling
  kind: PodGroup
  apiVersion: scheduling.x-k8s.io/v1alpha1
  resources: [podgroups]
  operations: [CREATE, UPDATE]
  patched: always
  conditions:
    - coscheduling/may-be-sparks
    - coscheduling/more-than-a-status-update
- name: kubernetes-podgroup
  integration: kubernetes-podgroup
  kind: PodGroup
  apiVersion: scheduling.k8s.io/v1alpha2
  resources: [podgroups]
  operations: [CREATE]
  patched: never
- name: kubernetes-podgroup-v1beta1
  integration: kubernetes-podgroup
  kind: PodGroup
  apiVersion: scheduling.k8s.io/v1beta1
  resources: [podgroups]
  operations: [CREATE]
  patched: never
- name: kubeflow-application
  integration: kubeflow
  kind: SparkApplication
  apiVersion: sparkoperator.k8s.io/v1beta2
  resources: [sparkapplications]
  operations: [CREATE, UPDATE]
  patched: repairs
- name: kubeflow-schedule
  integration: kubeflow
  kind: ScheduledSparkApplication
  apiVersion: sparkoperator.k8s.io/v1beta2
  resources: [scheduledsparkapplications]
  operations: [CREATE, UPDATE]
  patched: repairs
- name: kubeflow-connect
  integration: kubeflow
  kind: SparkConnect
  apiVersion: sparkoperator.k8s.io/v1alpha1
  resources: [sparkconnects]
  operations: [CREATE, UPDATE]
  patched: repairs
- name: apache-application
  integration: apache
  kind: SparkApplication
  apiVersion: spark.apache.org/v1
  resources: [sparkapplications]
  operations: [CREATE, UPDATE]
  patched: repairs
- name: apache-cluster
  integration: apache
  kind: SparkCluster
  apiVersion: spark.apache.org/v1
  resources: [sparkclusters]
  operations: [CREATE, UPDATE]
  patched: never
