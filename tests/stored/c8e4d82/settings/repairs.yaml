repairConf: true
rules:
  ceiling: fix
  memory-headroom: fix
  missing-limits: fix
  queue-undercount: fix
  reservation-mismatch: fix
  task-group-mismatch: fix
headroom: {factor: 0.2, nonJvmFactor: 0.5}
ceilings:
  application: {cpu: 25}
