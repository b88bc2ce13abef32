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
      # Waiting for a look-up counts as evaluation, which is otherwise denied after 2 seconds.
      # This stays under timeoutSeconds, which is 10 by default.
      - op: add
        path: /spec/timeoutEvalSeconds
        value: 8
      - op: add
        path: /spec/contextAwareResources
        value:
          - {apiVersion: v1, kind: ConfigMap}
          - {apiVersion: v1, kind: Namespace}
          - {apiVersion: v1, kind: Pod}
          - {apiVersion: scheduling.volcano.sh/v1beta1, kind: PodGroup}
          - {apiVersion: scheduling.x-k8s.io/v1alpha1, kind: PodGroup}
          - {apiVersion: sparkoperator.k8s.io/v1beta2, kind: SparkApplication}
          - {apiVersion: spark.apache.org/v1, kind: SparkApplication}
