# Fills in what is missing, and denies only what Kubernetes would refuse anyway.
rules:
  size-syntax: warn
  heap-too-small: warn
  conf-refused: warn
  memory-over-limit: warn
  oversubscription: warn
  ceiling: warn
  executor-bounds: warn
  reservation-unbounded: warn
  reservation-mismatch: warn
  gang-deadlock: warn
  never-fits: warn
