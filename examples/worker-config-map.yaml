# The worker's size is in a mounted spark-env.sh, which the policy reads with `lookups: true`.
apiVersion: v1
kind: ConfigMap
metadata:
  name: worker-conf
  namespace: analytics
data:
  spark-env.sh: |
    export SPARK_WORKER_CORES=1
    export SPARK_WORKER_MEMORY=2G
---
apiVersion: v1
kind: Pod
metadata:
  name: demo-w-1
  namespace: analytics
  labels:
    oshinko-type: worker
spec:
  containers:
    - name: demo-w
      image: example.com/spark-standalone:3.5
      env:
        - name: UPDATE_SPARK_CONF_DIR
          value: /etc/oshinko-spark-configs
      volumeMounts:
        - name: conf
          mountPath: /etc/oshinko-spark-configs
  volumes:
    - name: conf
      configMap:
        name: worker-conf
