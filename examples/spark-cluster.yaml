# The Apache operator's smallest cluster, which sizes neither its master nor its workers.
apiVersion: spark.apache.org/v1
kind: SparkCluster
metadata:
  name: shared
  namespace: analytics
spec:
  runtimeVersions:
    sparkVersion: 4.0.0
  clusterTolerations:
    instanceConfig:
      initWorkers: 3
      minWorkers: 3
      maxWorkers: 3
