# Under `mode: monitor`, sets `monitor: true`, since the module cannot see its mode. A patch can be
# aimed only by metadata, so the mode passes through an annotation.
apiVersion: builtin
kind: ReplacementTransformer
metadata: {name: note-the-mode}
replacements:
  - source: {kind: ClusterAdmissionPolicy, name: spark-sizing, fieldPath: spec.mode}
    targets:
      - select: {kind: ClusterAdmissionPolicy}
        fieldPaths: [metadata.annotations.spark-sizing/mode]
        options: {create: true}
---
apiVersion: builtin
kind: PatchTransformer
metadata: {name: tell-the-module}
target: {kind: ClusterAdmissionPolicy, annotationSelector: spark-sizing/mode=monitor}
patch: |
  - {op: add, path: /spec/settings/monitor, value: true}
---
apiVersion: builtin
kind: PatchTransformer
metadata: {name: drop-the-note}
target: {kind: ClusterAdmissionPolicy}
patch: |
  - {op: remove, path: /metadata/annotations/spark-sizing~1mode}
