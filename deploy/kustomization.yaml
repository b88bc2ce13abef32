# `make generate` writes this file afresh. `make stamp` keeps your edits.
#
# The one file to edit for a site. Uncomment what the cluster uses, then:
#
#   kubectl kustomize --load-restrictor LoadRestrictionsNone deploy | kubectl apply -f -
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../policy.yaml
  # - coscheduling.yaml
  # - kubernetes-podgroup.yaml
  # - kubeflow-operator.yaml
  # - apache-operator.yaml
  # - validate-only/built-in.yaml
  # - validate-only/volcano.yaml
  # - validate-only/coscheduling.yaml
components:
  # - capacity-queues
  # - capacity-quotas
  # Before you add or remove this one, read the steps in repairs/kustomization.yaml.
  # - repairs
patches:
  # Merged into every policy, since they must agree on the settings.
  - target: {kind: ClusterAdmissionPolicy}
    patch: |
      kind: ClusterAdmissionPolicy
      metadata: {name: every-policy}
      spec:
        mode: monitor
        settings: {}
transformers:
  - monitor/transformers.yaml
