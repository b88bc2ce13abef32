# A SparkApplication, and the PodGroup that Kubeflow's operator makes for it. The operator reads
# 512m as half a byte; with `lookups: true` the policy raises the group to what the pods need.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: report
  namespace: analytics
spec:
  type: Scala
  mode: cluster
  sparkVersion: 4.0.0
  image: apache/spark:4.0.0
  mainClass: com.example.Report
  mainApplicationFile: local:///opt/app/report.jar
  batchScheduler: volcano
  driver:
    cores: 1
    memory: 512m
  executor:
    cores: 1
    memory: 512m
    instances: 2
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: PodGroup
metadata:
  name: spark-report-pg
  namespace: analytics
  ownerReferences:
    - apiVersion: sparkoperator.k8s.io/v1beta2
      kind: SparkApplication
      name: report
      uid: 7d0c2f0e-5b1a-4c56-9a55-0d6a3f0b1c11
spec:
  minMember: 1
  minResources:
    cpu: "3"
    memory: 1536m
