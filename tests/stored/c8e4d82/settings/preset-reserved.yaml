dynamicAllocation:
  reserve: max
lookups: true
repairConf: true
rules:
  ceiling: fix
  gang-unsized: deny
  reservation-mismatch: fix
