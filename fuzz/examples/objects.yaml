# Seeds for the kinds and rules that examples/ and the captures do not reach.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: ScheduledSparkApplication
metadata: {name: hourly}
spec:
  schedule: "@hourly"
  template:
    type: Python
    sparkVersion: 3.5.1
    sparkConf:
      spark.task.cpus: "3"
      spark.executor.memroy: 2g
      spark.streaming.dynamicAllocation.enabled: "true"
    driver: {memory: 2g, javaOptions: -Xms1g}
    executor: {cores: 2, memory: 3g, memoryLimit: 5g}
---
apiVersion: sparkoperator.k8s.io/v1alpha1
kind: SparkConnect
metadata: {name: sql}
spec:
  sparkVersion: 4.0.0
  server: {cores: 2, memory: 3g}
  executor:
    instances: 3
    template:
      spec:
        containers: [{name: spark-kubernetes-executor, resources: {requests: {cpu: "2"}}}]
---
apiVersion: spark.apache.org/v1
kind: SparkApplication
metadata: {name: small}
spec:
  runtimeVersions: {sparkVersion: 4.0.0}
  sparkConf: {spark.executor.memory: 300m, spark.testing.reservedMemory: "1000000"}
---
apiVersion: v1
kind: Pod
metadata: {name: wrapped}
spec:
  containers:
    - name: spark-worker
      command: [/run-worker]
      env: [{name: SPARK_WORKER_MEMORY, value: 3g}]
---
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata: {name: queued, labels: {kueue.x-k8s.io/queue-name: team}}
spec:
  sparkConf: {spark.executor.instances: "3", spark.executor.memory: 2g}
  driver: {cores: 1, memory: 2G}
  executor: {cores: 2}
---
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata: {name: gang}
spec:
  driver:
    annotations:
      yunikorn.apache.org/task-group-name: lead
      yunikorn.apache.org/task-groups: '[{"name": "work", "minMember": 9, "minResource": {"cpu": 1}, "labels": {"a": "b"}}]'
  executor:
    instances: 2
    annotations: {yunikorn.apache.org/task-group-name: work}
---
apiVersion: v1
kind: Pod
metadata:
  name: gang-driver
  labels: {spark-role: driver}
  annotations:
    spark-sizing/conf: spark.executor.instances 3
    yunikorn.apache.org/task-group-name: lead
    yunikorn.apache.org/task-groups: '[{"name": "lead", "minMember": 1, "minResource": {}}, {"Name": "work", "MinMember": 0}]'
spec:
  containers:
    - name: spark-kubernetes-driver
      args: [driver]
      resources: {requests: {cpu: "1", memory: 1408Mi}, limits: {memory: 1408Mi}}
