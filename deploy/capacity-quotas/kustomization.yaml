# Holds each job against its ResourceQuotas and LimitRanges, as docs/reservations.md describes.
# policy.yaml has the permissions.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: ClusterAdmissionPolicy}
    patch: |
      kind: ClusterAdmissionPolicy
      metadata: {name: every-policy}
      spec:
        settings:
          capacity: {quotas: true}
