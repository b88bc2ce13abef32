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
    description: Read sizes from ConfigMaps and applications, and check that a fix fits its namespace and queue. Needs RBAC.
    group: General
    type: boolean
    default: true
  - variable: monitor
    label: The policy is in monitor mode
    description: Turn on with Kubewarden's monitor mode, so that warnings say what would be fixed or denied.
    group: General
    type: boolean
    default: false
  - variable: enforce
    label: Enforce
    description: When off, each fix and denial becomes a warning that says what would happen.
    group: General
    type: boolean
    default: true
  - variable: repairConf
    label: Repair Spark settings
    description: Let a fix write Spark settings, in a driver's ConfigMap or an operator's application.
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
  - variable: headroom.nonJvmFactor
    label: Headroom factor for Python and R
    description: The same share for Python and R applications. Unset, the headroom factor applies.
    group: Headroom
    type: float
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
  - variable: ceilings.pod.resources
    label: Other resources of a pod
    description: The most of each, such as nvidia.com/gpu, that one Spark pod may request.
    group: Ceilings
    type: map[
    default: {}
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
  - variable: ceilings.application.resources
    label: Other resources of an application
    description: The most of each that an application at its maximum may request.
    group: Ceilings
    type: map[
    default: {}
  - variable: ceilings.cluster.cpu
    label: Standalone cluster CPU
    description: The most CPU that all the replicas of one template may request. Unset allows any.
    group: Ceilings
    type: string
  - variable: ceilings.cluster.memory
    label: Standalone cluster memory
    description: The most memory that all the replicas of one template may request. Unset allows any.
    group: Ceilings
    type: string
  - variable: ceilings.cluster.resources
    label: Other resources of a standalone cluster
    description: The most of each that all the replicas of one template may request.
    group: Ceilings
    type: map[
    default: {}
  - variable: capacity.nodes
    label: Node shapes
    description: What one node of each shape can give. Edit as YAML to add other resources.
    group: Capacity
    type: sequence[
    default: []
    sequence_questions:
      - variable: cpu
        label: CPU
        description: As a Kubernetes quantity.
        type: string
        default: ""
      - variable: memory
        label: Memory
        description: As a Kubernetes quantity.
        type: string
        default: ""
  - variable: capacity.queues
    label: Check queues
    description: Deny a job that can never fit its Volcano or Kueue queue. Needs look-ups, and RBAC for Kueue's queues.
    group: Capacity
    type: boolean
    default: false
  - variable: capacity.quotas
    label: Check quotas
    description: Deny a job that can never fit its namespace's ResourceQuotas and LimitRanges. Needs look-ups.
    group: Capacity
    type: boolean
    default: false
  - variable: capacity.serviceAccount
    label: The PolicyServer's ServiceAccount
    description: As NAMESPACE/NAME. Its permission is checked before any list.
    group: Capacity
    type: string
    default: kubewarden/policy-server
  - variable: profiles
    label: Profiles
    description: Settings for some namespaces. The first match applies. Edit as YAML to write a profile's settings.
    group: Profiles
    type: sequence[
    default: []
    sequence_questions:
      - variable: name
        label: Name
        description: Unique among the profiles. Denials give it.
        type: string
        default: ""
      - variable: namespaces
        label: Namespaces
        description: Names, in which * stands for any text.
        type: array[
        default: []
      - variable: namespaceLabels
        label: Namespace labels
        description: Labels that the Namespace must all have. Needs look-ups.
        type: map[
        default: {}
  # `make docs` writes the rest of this file from the files in src/sizing/rules.
  - variable: rules.size-syntax
    label: size-syntax
    description: A size is written in a way that Spark, the JVM or Kubernetes refuses or misreads.
    group: Rules
    type: enum
    options: [ignore, warn, deny]
    default: deny
  - variable: rules.heap-too-small
    label: heap-too-small
    description: A driver's or executor's heap is under the least that Spark starts with.
    group: Rules
    type: enum
    options: [ignore, warn, deny]
    default: deny
  - variable: rules.conf-refused
    label: conf-refused
    description: The sizing is one with which Spark exits as it starts.
    group: Rules
    type: enum
    options: [ignore, warn, deny]
    default: deny
  - variable: rules.worker-env
    label: worker-env
    description: A worker has resources, but does not say how many cores or how much memory to offer.
    group: Rules
    type: enum
    options: [ignore, warn, fix, deny]
    default: fix
  - variable: rules.missing-requests
    label: missing-requests
    description: Spark's size is known, but the container has neither a request nor a limit.
    group: Rules
    type: enum
    options: [ignore, warn, fix, deny]
    default: fix
  - variable: rules.worker-unsized
    label: worker-unsized
    description: A worker has neither a size nor resources, so it offers its whole node.
    group: Rules
    type: enum
    options: [ignore, warn, fix, deny]
    default: warn
  - variable: rules.size-hidden
    label: size-hidden
    description: A size may come from somewhere that the policy cannot read.
    group: Rules
    type: enum
    options: [ignore, warn, deny]
    default: warn
  - variable: rules.role-unclear
    label: role-unclear
    description: A container looks like a Spark worker, but nothing proves it, so its size is not checked.
    group: Rules
    type: enum
    options: [ignore, warn, deny]
    default: warn
  - variable: rules.limit-below-request
    label: limit-below-request
    description: A CPU or memory limit is under its request, which the API server refuses.
    group: Rules
    type: enum
    options: [ignore, warn, fix, deny]
    default: fix
  - variable: rules.missing-limits
    label: missing-limits
    description: The Spark container has no CPU limit or no memory limit.
    group: Rules
    type: enum
    options: [ignore, warn, fix, deny]
    default: ignore
  - variable: rules.memory-over-limit
    label: memory-over-limit
    description: A heap or pool that a person set is larger than the memory limit.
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
    description: Spark hands out more than a set ratio times the request.
    group: Rules
    type: enum
    options: [ignore, warn, deny]
    default: deny
  - variable: rules.ceiling
    label: ceiling
    description: A pod, an application or a standalone cluster requests more than a set ceiling.
    group: Rules
    type: enum
    options: [ignore, warn, fix, deny]
    default: deny
  - variable: rules.executor-too-large
    label: executor-too-large
    description: The executor that a worker's conf declares has more cores or memory than the worker.
    group: Rules
    type: enum
    options: [ignore, warn, deny]
    default: warn
  - variable: rules.conf-ignored
    label: conf-ignored
    description: A ConfigMap in Spark's conf directory holds settings under keys that Spark does not read.
    group: Rules
    type: enum
    options: [ignore, warn, deny]
    default: warn
  - variable: rules.setting-ignored
    label: setting-ignored
    description: A sizing setting has no effect.
    group: Rules
    type: enum
    options: [ignore, warn, deny]
    default: warn
  - variable: rules.executor-bounds
    label: executor-bounds
    description: Dynamic allocation would start above its maximum, so the driver exits.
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
    description: Room is to be held for the most executors that a job may have, but it has no maximum.
    group: Rules
    type: enum
    options: [ignore, warn, deny]
    default: deny
  - variable: rules.reservation-mismatch
    label: reservation-mismatch
    description: The conf that was really submitted needs more than its PodGroup holds.
    group: Rules
    type: enum
    options: [ignore, warn, fix, deny]
    default: deny
  - variable: rules.reservation-too-large
    label: reservation-too-large
    description: A PodGroup holds over twice what the conf that was really submitted can ever use.
    group: Rules
    type: enum
    options: [ignore, warn, deny]
    default: warn
  - variable: rules.task-group-mismatch
    label: task-group-mismatch
    description: A YuniKorn task group does not match the pods that join it.
    group: Rules
    type: enum
    options: [ignore, warn, fix, deny]
    default: warn
  - variable: rules.queue-undercount
    label: queue-undercount
    description: Kueue will count less than the job's pods request.
    group: Rules
    type: enum
    options: [ignore, warn, fix, deny]
    default: warn
  - variable: rules.dynamic-allocation-unreserved
    label: dynamic-allocation-unreserved
    description: A queued job can grow past the room that is held for it.
    group: Rules
    type: enum
    options: [ignore, warn, deny]
    default: warn
  - variable: rules.gang-unsized
    label: gang-unsized
    description: Nothing says how large a Spark PodGroup must be.
    group: Rules
    type: enum
    options: [ignore, warn, deny]
    default: warn
  - variable: rules.autoscaled-in-queue
    label: autoscaled-in-queue
    description: A SparkCluster in a Kueue queue has no fixed number of workers.
    group: Rules
    type: enum
    options: [ignore, warn, deny]
    default: warn
  - variable: rules.gang-deadlock
    label: gang-deadlock
    description: A group waits for pods that will not exist until it starts.
    group: Rules
    type: enum
    options: [ignore, warn, deny]
    default: deny
  - variable: rules.never-fits
    label: never-fits
    description: The job can never start, in the capacity that the cluster could ever give it.
    group: Rules
    type: enum
    options: [ignore, warn, deny]
    default: deny
