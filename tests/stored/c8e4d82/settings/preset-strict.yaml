lookups: true
oversubscription:
  maxCpuRatio: 2
  maxMemoryRatio: 1
rules:
  conf-ignored: deny
  dynamic-allocation-unreserved: deny
  executor-too-large: deny
  gang-unsized: deny
  memory-headroom: deny
  size-hidden: deny
  worker-unsized: deny
