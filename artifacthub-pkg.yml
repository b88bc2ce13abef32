# The package's entry on Artifact Hub.
createdAt: 2026-12-25T00:00:00Z
install: |
  Install the project's Helm chart, `deploy/chart`, in a cluster that runs Kubewarden. It adds the policies for
  Volcano and the Spark operators too, and the permissions for look-ups.
  `docs/rollout.md` has the steps for a cluster that already runs Spark.
# `make generate` writes the rest of this file.
version: 0.1.0
name: spark-sizing-policy
displayName: Spark Sizing
description: Kubewarden policy that makes Spark's sizes and Kubernetes' accounting agree
license: Apache-2.0
containersImages:
  - name: policy
    image: registry.example.com/spark-sizing-policy:v0.1.0
keywords: [kubewarden, spark, kubernetes, volcano, resources]
annotations:
  kubewarden/mutation: "true"
  kubewarden/resources: Pod, ConfigMap, StatefulSet, Deployment, DaemonSet, Job, CronJob, PodGroup, SparkApplication, ScheduledSparkApplication, SparkConnect, SparkCluster
  kubewarden/rules: |
    - apiGroups: [""]
      apiVersions: [v1]
      resources: [pods, configmaps]
      operations: [CREATE]
    - apiGroups: [""]
      apiVersions: [v1]
      resources: [pods/resize]
      operations: [UPDATE]
    - apiGroups: [apps]
      apiVersions: [v1]
      resources: [statefulsets, deployments, daemonsets]
      operations: [CREATE, UPDATE]
    - apiGroups: [apps]
      apiVersions: [v1]
      resources: [statefulsets/scale, deployments/scale]
      operations: [UPDATE]
    - apiGroups: [batch]
      apiVersions: [v1]
      resources: [jobs]
      operations: [CREATE]
    - apiGroups: [batch]
      apiVersions: [v1]
      resources: [cronjobs]
      operations: [CREATE, UPDATE]
  kubewarden/contextAwareResources: |
    - {apiVersion: v1, kind: ConfigMap}
    - {apiVersion: v1, kind: Namespace}
    - {apiVersion: v1, kind: Pod}
    - {apiVersion: v1, kind: ResourceQuota}
    - {apiVersion: v1, kind: LimitRange}
    - {apiVersion: apps/v1, kind: StatefulSet}
    - {apiVersion: apps/v1, kind: Deployment}
    - {apiVersion: scheduling.volcano.sh/v1beta1, kind: PodGroup}
    - {apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue}
    - {apiVersion: scheduling.x-k8s.io/v1alpha1, kind: PodGroup}
    - {apiVersion: sparkoperator.k8s.io/v1beta2, kind: SparkApplication}
    - {apiVersion: spark.apache.org/v1, kind: SparkApplication}
    - {apiVersion: spark.apache.org/v1, kind: SparkCluster}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue}
    - {apiVersion: kueue.x-k8s.io/v1beta1, kind: LocalQueue}
    - {apiVersion: kueue.x-k8s.io/v1beta1, kind: ClusterQueue}
  kubewarden/questions-ui: |
    # `make generate` writes this file, from its template in xtask/generate/templates.
    #
    # The form that Rancher shows for the settings.
    questions:
      - variable: mutate
        label: Mutate
        description: "With false nothing is patched, and each fix becomes a denial that states the change."
        group: General
        type: boolean
        default: true
      - variable: lookups
        label: Lookups
        description: "Read other objects, to find sizes and to check that a fix fits. With false the policy is blind."
        group: General
        type: boolean
        default: true
      - variable: monitor
        label: Monitor
        description: "Set it where the policy has mode: monitor, which the module cannot see. Each fix and denial is then worded as what would happen."
        group: General
        type: boolean
        default: false
      - variable: enforce
        label: Enforce
        description: "With false each fix and denial becomes a warning, and filled values go at their workload's next restart. A LimitRange's default limit is still raised to its request."
        group: General
        type: boolean
        default: true
      - variable: repairConf
        label: Repair conf
        description: "Let a fix write Spark settings, in a driver's ConfigMap or an operator's application."
        group: General
        type: boolean
        default: false
      - variable: patchApplications
        label: Patch applications
        description: "With false no operator's object is patched, as a policy with mutating: false needs. A repair then waits for the driver's ConfigMap, and an application loses its own when it is applied again."
        group: General
        type: boolean
        default: true
      - variable: oversubscription.maxCpuRatio
        label: Max CPU ratio
        description: "The most cores that Spark may hand out for each CPU requested. Unset allows any."
        group: Oversubscription
        type: float
      - variable: oversubscription.maxMemoryRatio
        label: Max memory ratio
        description: "The most that Spark's heap or pool may be, over the memory request. Unset allows any."
        group: Oversubscription
        type: float
      - variable: dynamicAllocation.reserve
        label: Reserve
        description: "Whether a PodGroup holds maxExecutors: when annotated, always (max), or never (initial)."
        group: Dynamic allocation
        type: enum
        options: [annotated, max, initial]
        default: "annotated"
      - variable: dynamicAllocation.reserveAnnotations
        label: Reserve annotations
        description: "Any of these annotations set to true asks for the maximum. The list replaces the default."
        group: Dynamic allocation
        type: array[
        default: ["spark-sizing/reserve-max-executors"]
      - variable: headroom.factor
        label: Factor
        description: "The non-heap memory wanted for each JVM, as a share of its heap."
        group: Headroom
        type: float
        default: 0.1
      - variable: headroom.nonJvmFactor
        label: Non JVM factor
        description: "The same share for Python and R applications. Unset, factor applies."
        group: Headroom
        type: float
      - variable: headroom.minimum
        label: Minimum
        description: "The least non-heap memory wanted for each JVM."
        group: Headroom
        type: string
        default: "384Mi"
      - variable: standalone.executorMemory
        label: Executor memory
        description: "The executor size assumed where a worker declares none."
        group: Standalone
        type: string
        default: "1024Mi"
      - variable: standalone.defaultWorker.cores
        label: Default worker cores
        description: "The cores that worker-unsized: fix writes."
        group: Standalone
        type: int
        default: 1
      - variable: standalone.defaultWorker.memory
        label: Default worker memory
        description: "The pool that worker-unsized: fix writes."
        group: Standalone
        type: string
        default: "1024Mi"
      - variable: ceilings.pod.cpu
        label: Pod CPU
        description: "The most that one whole pod may request. The ceiling on CPU."
        group: Ceilings
        type: string
      - variable: ceilings.pod.memory
        label: Pod memory
        description: "The most that one whole pod may request. The ceiling on memory."
        group: Ceilings
        type: string
      - variable: ceilings.pod.resources
        label: Pod resources
        description: "The most that one whole pod may request. The ceilings on other resources, such as nvidia.com/gpu: 8. Zero allows none."
        group: Ceilings
        type: map[
        default: {}
      - variable: ceilings.application.cpu
        label: Application CPU
        description: "The most that an application may request at its maximum. The ceiling on CPU."
        group: Ceilings
        type: string
      - variable: ceilings.application.memory
        label: Application memory
        description: "The most that an application may request at its maximum. The ceiling on memory."
        group: Ceilings
        type: string
      - variable: ceilings.application.executors
        label: Application executors
        description: "The most that an application may request at its maximum. The most executors."
        group: Ceilings
        type: int
      - variable: ceilings.application.resources
        label: Application resources
        description: "The most that an application may request at its maximum. The ceilings on other resources, such as nvidia.com/gpu: 8. Zero allows none."
        group: Ceilings
        type: map[
        default: {}
      - variable: ceilings.cluster.cpu
        label: Cluster CPU
        description: "The most that a template may request for all its replicas, or a SparkCluster for its workers. The ceiling on CPU."
        group: Ceilings
        type: string
      - variable: ceilings.cluster.memory
        label: Cluster memory
        description: "The most that a template may request for all its replicas, or a SparkCluster for its workers. The ceiling on memory."
        group: Ceilings
        type: string
      - variable: ceilings.cluster.resources
        label: Cluster resources
        description: "The most that a template may request for all its replicas, or a SparkCluster for its workers. The ceilings on other resources, such as nvidia.com/gpu: 8. Zero allows none."
        group: Ceilings
        type: map[
        default: {}
      - variable: capacity.nodes
        label: Nodes
        description: "What one node of each shape can give to a pod. A pod that fits none is denied."
        group: Capacity
        type: sequence[
        default: []
        sequence_questions:
          - variable: cpu
            label: CPU
            description: "Above 0, such as 4 or 500m"
            type: string
            default: ""
          - variable: memory
            label: Memory
            description: "1Mi or more, such as 512Mi or 4Gi"
            type: string
            default: ""
      - variable: capacity.queues
        label: Queues
        description: "Deny a job that its queue could never hold. It needs lookups."
        group: Capacity
        type: boolean
        default: false
      - variable: capacity.quotas
        label: Quotas
        description: "Deny a job that its namespace's ResourceQuotas or LimitRanges could never hold. It needs lookups."
        group: Capacity
        type: boolean
        default: false
      - variable: capacity.serviceAccount
        label: Service account
        description: "The PolicyServer's account, as NAMESPACE/NAME. Its permission is checked before any list."
        group: Capacity
        type: string
        default: "kubewarden/policy-server"
      - variable: profiles
        label: Profiles
        description: "Other settings for some namespaces or jobs. The first profile that matches applies."
        group: Profiles
        type: sequence[
        default: []
        sequence_questions:
          - variable: name
            label: Name
            description: "Unique among the profiles."
            type: string
            default: ""
          - variable: namespaces
            label: Namespaces
            description: "Names of namespaces, in which * stands for any text. One of them must match."
            type: array[
            default: []
          - variable: namespaceLabels
            label: Namespace labels
            description: "Labels that the Namespace must all have. They need lookups."
            type: map[
            default: {}
          - variable: jobs
            label: Jobs
            description: "Names of jobs, in which * stands for any text. One of them must match. An author chooses a job's name, so it needs namespaces or namespaceLabels."
            type: array[
            default: []
          - variable: until
            label: Until
            description: "When the profile ends. A date holds to its end, in UTC."
            type: string
            default: ""
      - variable: rules.size-syntax
        label: size-syntax
        description: "A size is written in a way that Spark, the JVM or Kubernetes refuses or misreads."
        group: Rules
        type: enum
        options: [ignore, warn, deny]
        default: deny
      - variable: rules.heap-too-small
        label: heap-too-small
        description: "A driver's or executor's heap is under the least that Spark starts with."
        group: Rules
        type: enum
        options: [ignore, warn, deny]
        default: deny
      - variable: rules.conf-refused
        label: conf-refused
        description: "The sizing is one with which Spark exits as it starts."
        group: Rules
        type: enum
        options: [ignore, warn, deny]
        default: deny
      - variable: rules.worker-env
        label: worker-env
        description: "A worker has resources, but does not say how many cores or how much memory to offer."
        group: Rules
        type: enum
        options: [ignore, warn, fix, deny]
        default: fix
      - variable: rules.missing-requests
        label: missing-requests
        description: "Spark's size is known, but the container has neither a request nor a limit."
        group: Rules
        type: enum
        options: [ignore, warn, fix, deny]
        default: fix
      - variable: rules.worker-unsized
        label: worker-unsized
        description: "A worker has neither a size nor resources, so it offers its whole node."
        group: Rules
        type: enum
        options: [ignore, warn, fix, deny]
        default: warn
      - variable: rules.size-hidden
        label: size-hidden
        description: "A size may come from somewhere that the policy cannot read."
        group: Rules
        type: enum
        options: [ignore, warn, deny]
        default: warn
      - variable: rules.role-unclear
        label: role-unclear
        description: "A container looks like a Spark worker, but nothing proves it, so its size is not checked."
        group: Rules
        type: enum
        options: [ignore, warn, deny]
        default: warn
      - variable: rules.limit-below-request
        label: limit-below-request
        description: "A CPU or memory limit is under its request, which the API server refuses."
        group: Rules
        type: enum
        options: [ignore, warn, fix, deny]
        default: fix
      - variable: rules.missing-limits
        label: missing-limits
        description: "The Spark container has no CPU limit or no memory limit."
        group: Rules
        type: enum
        options: [ignore, warn, fix, deny]
        default: ignore
      - variable: rules.memory-over-limit
        label: memory-over-limit
        description: "A heap or pool that a person set is larger than the memory limit."
        group: Rules
        type: enum
        options: [ignore, warn, deny]
        default: deny
      - variable: rules.memory-headroom
        label: memory-headroom
        description: "The memory limit leaves too little beside the heap or pool."
        group: Rules
        type: enum
        options: [ignore, warn, fix, deny]
        default: warn
      - variable: rules.oversubscription
        label: oversubscription
        description: "Spark hands out more than a set ratio times the request."
        group: Rules
        type: enum
        options: [ignore, warn, deny]
        default: deny
      - variable: rules.ceiling
        label: ceiling
        description: "A pod, an application or a standalone cluster requests more than a set ceiling."
        group: Rules
        type: enum
        options: [ignore, warn, fix, deny]
        default: deny
      - variable: rules.executor-too-large
        label: executor-too-large
        description: "The executor that a worker's conf declares has more cores or memory than the worker."
        group: Rules
        type: enum
        options: [ignore, warn, deny]
        default: warn
      - variable: rules.conf-ignored
        label: conf-ignored
        description: "A ConfigMap in Spark's conf directory holds settings under keys that Spark does not read."
        group: Rules
        type: enum
        options: [ignore, warn, deny]
        default: warn
      - variable: rules.setting-ignored
        label: setting-ignored
        description: "A sizing setting has no effect."
        group: Rules
        type: enum
        options: [ignore, warn, deny]
        default: warn
      - variable: rules.executor-bounds
        label: executor-bounds
        description: "Dynamic allocation would start above its maximum, so the driver exits."
        group: Rules
        type: enum
        options: [ignore, warn, deny]
        default: deny
      - variable: rules.reservation-too-small
        label: reservation-too-small
        description: "A PodGroup holds less than its application needs."
        group: Rules
        type: enum
        options: [ignore, warn, fix, deny]
        default: fix
      - variable: rules.reservation-unbounded
        label: reservation-unbounded
        description: "Room is to be held for the most executors that a job may have, but it has no maximum."
        group: Rules
        type: enum
        options: [ignore, warn, deny]
        default: deny
      - variable: rules.reservation-mismatch
        label: reservation-mismatch
        description: "The conf that was really submitted needs more than its PodGroup holds."
        group: Rules
        type: enum
        options: [ignore, warn, fix, deny]
        default: deny
      - variable: rules.reservation-too-large
        label: reservation-too-large
        description: "A PodGroup holds over twice what the conf that was really submitted can ever use."
        group: Rules
        type: enum
        options: [ignore, warn, deny]
        default: warn
      - variable: rules.task-group-mismatch
        label: task-group-mismatch
        description: "A YuniKorn task group does not match the pods that join it."
        group: Rules
        type: enum
        options: [ignore, warn, fix, deny]
        default: warn
      - variable: rules.queue-undercount
        label: queue-undercount
        description: "Kueue will count less than the job's pods request."
        group: Rules
        type: enum
        options: [ignore, warn, fix, deny]
        default: warn
      - variable: rules.dynamic-allocation-unreserved
        label: dynamic-allocation-unreserved
        description: "A queued job can grow past the room that is held for it."
        group: Rules
        type: enum
        options: [ignore, warn, deny]
        default: warn
      - variable: rules.gang-unsized
        label: gang-unsized
        description: "Nothing says how large a Spark PodGroup must be."
        group: Rules
        type: enum
        options: [ignore, warn, deny]
        default: warn
      - variable: rules.autoscaled-in-queue
        label: autoscaled-in-queue
        description: "A SparkCluster in a Kueue queue has no fixed number of workers."
        group: Rules
        type: enum
        options: [ignore, warn, deny]
        default: warn
      - variable: rules.gang-deadlock
        label: gang-deadlock
        description: "A group waits for pods that will not exist until it starts."
        group: Rules
        type: enum
        options: [ignore, warn, deny]
        default: deny
      - variable: rules.never-fits
        label: never-fits
        description: "The job can never start, in the capacity that the cluster could ever give it."
        group: Rules
        type: enum
        options: [ignore, warn, deny]
        default: deny
