# Also denies what is unsized, hidden or risky, and bounds oversubscription.
rules:
  worker-unsized: deny
  size-hidden: deny
  memory-headroom: deny
  executor-too-large: deny
  conf-ignored: deny
  dynamic-allocation-unreserved: deny
  gang-unsized: deny
oversubscription: {maxCpuRatio: 2, maxMemoryRatio: 1}
