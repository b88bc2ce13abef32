lookups: true
capacity:
  nodes:
    - {cpu: 7, memory: 120Gi}
    - {cpu: 31, memory: 60Gi, nvidia.com/gpu: 4}
  queues: true
  quotas: true
  serviceAccount: cattle-kubewarden-system/policy-server
