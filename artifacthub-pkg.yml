# The package's entry on Artifact Hub. `make stamp` sets the version, the image and the questions.
version: 0.1.0
name: spark-sizing-policy
displayName: Spark Sizing
createdAt: 2026-12-25T00:00:00Z
description: Kubewarden policy that makes Spark's sizes and Kubernetes' accounting agree
license: Apache-2.0
containersImages:
  - name: policy
    image: registry.example.com/spark-sizing-policy:v0.1.0
keywords: [kubewarden, spark, kubernetes, volcano, resources]
install: |
  Apply the project's `policy.yaml` to a cluster that runs Kubewarden. Start with `mode: monitor`:
  `docs/rollout.md` has the steps, and the policies for Volcano and the Spark operators.
annotations:
  kubewarden/mutation: "true"
  kubewarden/resources: Pod, ConfigMap, StatefulSet, Deployment, DaemonSet, PodGroup, SparkApplication, SparkCluster
  kubewarden/rules: |
    - apiGroups: [""]
      apiVersions: [v1]
      resources: [pods, configmaps]
      operations: [CREATE]
    - apiGroups: [apps]
      apiVersions: [v1]
      resources: [statefulsets, deployments, daemonsets]
      operations: [CREATE, UPDATE]
  kubewarden/contextAwareResources: |
    - {apiVersion: v1, kind: ConfigMap}
    - {apiVersion: v1, kind: Pod}
    - {apiVersion: scheduling.volcano.sh/v1beta1, kind: PodGroup}
    - {apiVersion: scheduling.x-k8s.io/v1alpha1, kind: PodGroup}
    - {apiVersion: sparkoperator.k8s.io/v1beta2, kind: SparkApplication}
    - {apiVersion: spark.apache.org/v1, kind: SparkApplication}
  kubewarden/questions-ui: |
    # The form that Rancher shows for the settings. After a change, run `make stamp`.
    questions:
      - variable: mutate
        label: Apply fixes
        description: When off, each fix becomes a denial that states the change.
        group: General
        type: boolean
        default: true
      - variable: lookups
        label: Look up related objects
        description: Get ConfigMaps, Pods, PodGroups and SparkApplications by name. Needs RBAC.
        group: General
        type: boolean
        default: false
      - variable: oversubscription.maxCpuRatio
        label: Maximum CPU ratio
        description: Spark's cores over the CPU request, 1 or more. Unset allows any.
        group: Oversubscription
        type: float
      - variable: oversubscription.maxMemoryRatio
        label: Maximum memory ratio
        description: Spark's heap or pool over the memory request, 1 or more. Unset allows any.
        group: Oversubscription
        type: float
      - variable: dynamicAllocation.reserve
        label: Executors to reserve
        description: The maximum where annotated, always the maximum, or always the initial count.
        group: Dynamic allocation
        type: enum
        options: [annotated, max, initial]
        default: annotated
      - variable: dynamicAllocation.reserveAnnotations
        label: Reserving annotations
        description: Annotation keys that, set to true, ask for the maximum.
        group: Dynamic allocation
        type: array[
        default: [spark-sizing/reserve-max-executors]
      - variable: headroom.factor
        label: Headroom factor
        description: The non-heap memory of each JVM, as a share of its heap.
        group: Headroom
        type: float
        default: 0.1
      - variable: headroom.minimum
        label: Minimum headroom
        description: The least non-heap memory of each JVM, as a Kubernetes quantity.
        group: Headroom
        type: string
        default: 384Mi
      - variable: standalone.executorMemory
        label: Assumed executor memory
        description: The executor size where a worker's pod declares none.
        group: Standalone
        type: string
        default: 1Gi
      - variable: standalone.defaultWorker.cores
        label: Default worker cores
        description: What the fix for worker-unsized writes.
        group: Standalone
        type: int
        default: 1
      - variable: standalone.defaultWorker.memory
        label: Default worker memory
        description: What the fix for worker-unsized writes.
        group: Standalone
        type: string
        default: 1Gi
      - variable: ceilings.pod.cpu
        label: Pod CPU
        description: The most CPU that one Spark pod may request. Unset allows any.
        group: Ceilings
        type: string
      - variable: ceilings.pod.memory
        label: Pod memory
        description: The most memory that one Spark pod may request. Unset allows any.
        group: Ceilings
        type: string
      - variable: ceilings.application.cpu
        label: Application CPU
        description: The most CPU that an application at its maximum may request. Unset allows any.
        group: Ceilings
        type: string
      - variable: ceilings.application.memory
        label: Application memory
        description: The most memory that an application at its maximum may request. Unset allows any.
        group: Ceilings
        type: string
      - variable: ceilings.application.executors
        label: Application executors
        description: The most executors that an application may have. Unset allows any.
        group: Ceilings
        type: int
      - variable: rules.size-syntax
        label: size-syntax
        description: A size that Spark or the JVM refuses or misreads.
        group: Rules
        type: enum
        options: [ignore, warn, deny]
        default: deny
      - variable: rules.heap-too-small
        label: heap-too-small
        description: A driver or executor heap under Spark's minimum.
        group: Rules
        type: enum
        options: [ignore, warn, deny]
        default: deny
      - variable: rules.worker-env
        label: worker-env
        description: A worker has resources, but no cores or memory pool.
        group: Rules
        type: enum
        options: [ignore, warn, fix, deny]
        default: fix
      - variable: rules.missing-requests
        label: missing-requests
        description: Spark's size is known, but the container has no request or limit.
        group: Rules
        type: enum
        options: [ignore, warn, fix, deny]
        default: fix
      - variable: rules.worker-unsized
        label: worker-unsized
        description: A worker has no size at all, so it offers the whole node.
        group: Rules
        type: enum
        options: [ignore, warn, fix, deny]
        default: warn
      - variable: rules.size-hidden
        label: size-hidden
        description: A size may come from somewhere that cannot be read.
        group: Rules
        type: enum
        options: [ignore, warn, deny]
        default: warn
      - variable: rules.limit-below-request
        label: limit-below-request
        description: A CPU or memory limit is under its request.
        group: Rules
        type: enum
        options: [ignore, warn, fix, deny]
        default: fix
      - variable: rules.missing-limits
        label: missing-limits
        description: A Spark container has no CPU or memory limit.
        group: Rules
        type: enum
        options: [ignore, warn, fix, deny]
        default: ignore
      - variable: rules.memory-over-limit
        label: memory-over-limit
        description: A heap or pool exceeds the memory limit.
        group: Rules
        type: enum
        options: [ignore, warn, deny]
        default: deny
      - variable: rules.memory-headroom
        label: memory-headroom
        description: The memory limit leaves too little beside the heap or pool.
        group: Rules
        type: enum
        options: [ignore, warn, fix, deny]
        default: warn
      - variable: rules.oversubscription
        label: oversubscription
        description: A maximum ratio is exceeded.
        group: Rules
        type: enum
        options: [ignore, warn, deny]
        default: deny
      - variable: rules.ceiling
        label: ceiling
        description: A ceiling is exceeded.
        group: Rules
        type: enum
        options: [ignore, warn, deny]
        default: deny
      - variable: rules.executor-too-large
        label: executor-too-large
        description: The executor that a worker's conf declares cannot fit on it.
        group: Rules
        type: enum
        options: [ignore, warn, deny]
        default: warn
      - variable: rules.conf-ignored
        label: conf-ignored
        description: Spark settings are mounted under names that Spark does not read.
        group: Rules
        type: enum
        options: [ignore, warn, deny]
        default: warn
      - variable: rules.executor-bounds
        label: executor-bounds
        description: The minimum, initial and maximum executor counts are out of order.
        group: Rules
        type: enum
        options: [ignore, warn, deny]
        default: deny
      - variable: rules.reservation-too-small
        label: reservation-too-small
        description: A PodGroup holds less than its application needs.
        group: Rules
        type: enum
        options: [ignore, warn, fix, deny]
        default: fix
      - variable: rules.reservation-unbounded
        label: reservation-unbounded
        description: The maximum is to be reserved, but there is none.
        group: Rules
        type: enum
        options: [ignore, warn, deny]
        default: deny
      - variable: rules.reservation-mismatch
        label: reservation-mismatch
        description: A driver's real conf needs more than its PodGroup holds.
        group: Rules
        type: enum
        options: [ignore, warn, deny]
        default: deny
      - variable: rules.dynamic-allocation-unreserved
        label: dynamic-allocation-unreserved
        description: A queued application can grow beyond what it reserves.
        group: Rules
        type: enum
        options: [ignore, warn, deny]
        default: warn
      - variable: rules.gang-unsized
        label: gang-unsized
        description: A Spark PodGroup has no source of sizing.
        group: Rules
        type: enum
        options: [ignore, warn, deny]
        default: warn
      - variable: rules.autoscaled-in-queue
        label: autoscaled-in-queue
        description: A SparkCluster in a Kueue queue has no fixed worker count.
        group: Rules
        type: enum
        options: [ignore, warn, deny]
        default: warn
      - variable: rules.gang-deadlock
        label: gang-deadlock
        description: A PodGroup waits for pods that will never exist.
        group: Rules
        type: enum
        options: [ignore, warn, deny]
        default: deny
