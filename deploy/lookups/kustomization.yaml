# States `lookups: true`, which is the default, in every policy. policy.yaml has the permissions.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: ClusterAdmissionPolicy}
    patch: |
      kind: ClusterAdmissionPolicy
      metadata: {name: every-policy}
      spec:
        settings:
          lookups: true
