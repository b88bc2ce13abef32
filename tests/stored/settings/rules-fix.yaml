rules:
  worker-env: fix
  missing-requests: fix
  worker-unsized: fix
  limit-below-request: fix
  missing-limits: fix
  memory-headroom: fix
  reservation-too-small: fix
