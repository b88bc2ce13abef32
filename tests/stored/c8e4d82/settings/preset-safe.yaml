rules:
  ceiling: warn
  conf-refused: warn
  executor-bounds: warn
  gang-deadlock: warn
  heap-too-small: warn
  memory-over-limit: warn
  never-fits: warn
  oversubscription: warn
  reservation-mismatch: warn
  reservation-unbounded: warn
  size-syntax: warn
