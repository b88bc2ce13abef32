# Neither side is sized, so each worker offers its whole node. The policy warns.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: worker-unsized
  namespace: analytics
spec:
  replicas: 2
  serviceName: worker-unsized
  selector:
    matchLabels:
      app: worker-unsized
  template:
    metadata:
      labels:
        app: worker-unsized
    spec:
      containers:
        - name: worker
          image: apache/spark:4.0.0
          command:
            - /opt/spark/bin/spark-class
            - org.apache.spark.deploy.worker.Worker
            - spark://spark-master:7077
