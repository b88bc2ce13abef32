mutate: false
lookups: true
rules:
  worker-unsized: fix
oversubscription:
  maxCpuRatio: 2
  maxMemoryRatio: 1.5
dynamicAllocation:
  reserve: annotated
  reserveAnnotations: [example.com/reserve]
headroom:
  factor: 0.25
  minimum: 512Mi
standalone:
  executorMemory: 2Gi
  defaultWorker: {cores: 3, memory: 6Gi}
ceilings:
  pod: {cpu: 16, memory: 64Gi}
  application: {cpu: 100, memory: 500Gi, executors: 50}
