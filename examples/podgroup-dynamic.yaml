# A PodGroup that is to hold room for the driver and all six executors.
apiVersion: scheduling.volcano.sh/v1beta1
kind: PodGroup
metadata:
  name: etl
  namespace: analytics
  annotations:
    spark-sizing/reserve-max-executors: "true"
    spark-sizing/conf: |
      spark.driver.memory                   2g
      spark.executor.memory                 4g
      spark.executor.cores                  2
      spark.dynamicAllocation.enabled       true
      spark.dynamicAllocation.maxExecutors  6
spec:
  minMember: 1
  queue: analytics
