# `make generate` writes this file afresh. `make stamp` keeps your edits.
#
# Holds each job against its Volcano or Kueue queue, as docs/reservations.md describes.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - rbac.yaml
patches:
  - target: {kind: ClusterAdmissionPolicy}
    patch: |
      kind: ClusterAdmissionPolicy
      metadata: {name: every-policy}
      spec:
        settings:
          capacity: {queues: true}
  - target: {kind: ClusterAdmissionPolicy}
    patch: |
      - op: add
        path: /spec/contextAwareResources/-
        value: {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue}
      - op: add
        path: /spec/contextAwareResources/-
        value: {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue}
      - op: add
        path: /spec/contextAwareResources/-
        value: {apiVersion: kueue.x-k8s.io/v1beta1, kind: LocalQueue}
      - op: add
        path: /spec/contextAwareResources/-
        value: {apiVersion: kueue.x-k8s.io/v1beta1, kind: ClusterQueue}
