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
