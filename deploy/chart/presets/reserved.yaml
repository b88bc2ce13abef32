# Every job in a queue is sized, capped and reserved at its maximum, so a reservation is a guarantee.
# A job with no maximum is refused, unless ceilings.application gives it one.
repairConf: true
dynamicAllocation: {reserve: max}
rules:
  ceiling: fix
  reservation-mismatch: fix
  queue-undercount: fix
  gang-unsized: deny
