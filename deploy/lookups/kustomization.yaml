# Turns look-ups on in every policy, and grants them.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - rbac.yaml
patches:
  - target: {kind: ClusterAdmissionPolicy}
    patch: |
      - op: add
        path: /spec/settings/lookups
        value: true
      - op: add
        path: /spec/contextAwareResources
        value:
          - {apiVersion: v1, kind: ConfigMap}
          - {apiVersion: v1, kind: Pod}
          - {apiVersion: scheduling.volcano.sh/v1beta1, kind: PodGroup}
          - {apiVersion: scheduling.x-k8s.io/v1alpha1, kind: PodGroup}
          - {apiVersion: sparkoperator.k8s.io/v1beta2, kind: SparkApplication}
          - {apiVersion: spark.apache.org/v1, kind: SparkApplication}
