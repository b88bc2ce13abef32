- id: spark-sizing
  name: spark-sizing
  description: Checks the sizes in Spark's manifests and confs.
  entry: spark-sizing check --skip-unrelated
  language: rust
  files: \.(ya?ml|json|jsonl|ndjson|conf|properties)$
  # One object can answer a look-up for another, so they go to one process.
  require_serial: true
- id: spark-sizing-fix
  name: spark-sizing --fix
  description: Writes the policy's fixes into Spark's manifests.
  entry: spark-sizing check --skip-unrelated --fix --in-place
  language: rust
  files: \.(ya?ml|json|jsonl|ndjson|conf|properties)$
  require_serial: true
