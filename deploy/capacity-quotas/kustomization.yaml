# Holds each job against its ResourceQuotas and LimitRanges, as docs/capacity.md describes.
# It needs the component `lookups`, listed before it.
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
          capacity: {quotas: true}
  - target: {kind: ClusterAdmissionPolicy}
    patch: |
      - op: add
        path: /spec/contextAwareResources/-
        value: {apiVersion: v1, kind: ResourceQuota}
      - op: add
        path: /spec/contextAwareResources/-
        value: {apiVersion: v1, kind: LimitRange}
