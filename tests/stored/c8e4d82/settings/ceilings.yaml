ceilings:
  pod:
    resources: {nvidia.com/gpu: 2}
  application:
    resources: {nvidia.com/gpu: 8}
  cluster:
    cpu: 20
    memory: 100Gi
    resources: {nvidia.com/gpu: 4}
