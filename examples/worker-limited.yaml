# Kubernetes allows 16 CPU and 64Gi. The policy sizes the worker to fit.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: worker-limited
  namespace: analytics
spec:
  replicas: 2
  serviceName: worker-limited
  selector:
    matchLabels:
      app: worker-limited
  template:
    metadata:
      labels:
        app: worker-limited
    spec:
      containers:
        - name: worker
          image: apache/spark:4.0.0
          command:
            - /opt/spark/bin/spark-class
            - org.apache.spark.deploy.worker.Worker
            - spark://spark-master:7077
          resources:
            limits:
              cpu: "16"
              memory: 64Gi
