# `make generate` writes this file, from its template in xtask/generate/templates.
#
# What the module reads, and the setting for which it does.
- for: lookups
  apiVersion: v1
  kind: ConfigMap
  resource: configmaps
- for: namespaceLabels
  apiVersion: v1
  kind: Namespace
  resource: namespaces
- for: lookups
  apiVersion: v1
  kind: Pod
  resource: pods
  isListed: true
- for: lookups
  apiVersion: v1
  kind: ResourceQuota
  resource: resourcequotas
  isListed: true
- for: lookups
  apiVersion: v1
  kind: LimitRange
  resource: limitranges
  isListed: true
- for: lookups
  apiVersion: apps/v1
  kind: StatefulSet
  resource: statefulsets
- for: lookups
  apiVersion: apps/v1
  kind: Deployment
  resource: deployments
- for: lookups
  integration: volcano
  apiVersion: scheduling.volcano.sh/v1beta1
  kind: PodGroup
  resource: podgroups
- for: lookups
  integration: volcano
  apiVersion: scheduling.volcano.sh/v1beta1
  kind: Queue
  resource: queues
- for: lookups
  integration: volcano
  apiVersion: v1
  kind: Namespace
  resource: namespaces
- for: queues
  integration: kueue
  apiVersion: kueue.x-k8s.io/v1beta2
  kind: LocalQueue
  resource: localqueues
- for: queues
  integration: kueue
  apiVersion: kueue.x-k8s.io/v1beta2
  kind: ClusterQueue
  resource: clusterqueues
- for: queues
  integration: kueue
  apiVersion: kueue.x-k8s.io/v1beta1
  kind: LocalQueue
  resource: localqueues
- for: queues
  integration: kueue
  apiVersion: kueue.x-k8s.io/v1beta1
  kind: ClusterQueue
  resource: clusterqueues
- for: lookups
  integration: coscheduling
  apiVersion: scheduling.x-k8s.io/v1alpha1
  kind: PodGroup
  resource: podgroups
- for: lookups
  integration: kubeflow
  apiVersion: sparkoperator.k8s.io/v1beta2
  kind: SparkApplication
  resource: sparkapplications
- for: lookups
  integration: apache
  apiVersion: spark.apache.org/v1
  kind: SparkApplication
  resource: sparkapplications
- for: lookups
  integration: apache
  apiVersion: spark.apache.org/v1
  kind: SparkCluster
  resource: sparkclusters
