# `make generate` writes this file, from its template in xtask/generate/templates.
apiVersion: v2
name: spark-sizing
description: Kubewarden policy that makes Spark's sizes and Kubernetes' accounting agree
type: application
keywords: [kubewarden, spark, volcano, kueue, resources]
# For matchConditions. The suffix lets in versions such as 1.30.2-eks-1.
kubeVersion: ">=1.30.0-0"
version: 0.1.0
appVersion: 0.1.0
