# The worker offers twice the memory that it may use. The policy denies it.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: worker-over-limit
  namespace: analytics
spec:
  replicas: 2
  serviceName: worker-over-limit
  selector:
    matchLabels:
      app: worker-over-limit
  template:
    metadata:
      labels:
        app: worker-over-limit
    spec:
      containers:
        - name: worker
          image: apache/spark:4.0.0
          command:
            - /opt/spark/bin/spark-class
            - org.apache.spark.deploy.worker.Worker
            - spark://spark-master:7077
          env:
            - name: SPARK_WORKER_CORES
              value: "4"
            - name: SPARK_WORKER_MEMORY
              value: 8g
          resources:
            limits:
              cpu: "4"
              memory: 4Gi
