# Spark offers 8 cores and 8g, and Kubernetes is told nothing. The policy writes the requests.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: worker-sized
  namespace: analytics
spec:
  replicas: 2
  serviceName: worker-sized
  selector:
    matchLabels:
      app: worker-sized
  template:
    metadata:
      labels:
        app: worker-sized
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
              value: "8"
            - name: SPARK_WORKER_MEMORY
              value: 8g
