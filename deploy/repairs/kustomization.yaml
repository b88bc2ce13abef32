# `make generate` writes this file afresh. `make stamp` keeps your edits.
#
# Turns repairs on in every policy, for `ceiling` and `queue-undercount`. docs/fixes.md says what
# they write. The settings in deploy/kustomization.yaml go over these, so set the ceilings there.
#
# The policies for the operators' applications must now be mutating. If `mutating` changes in
# place, Kubewarden leaves the old webhook configuration behind, even once the policy is deleted.
# So these policies get new names, which end in -repair, and the old ones are deleted by hand.
# "Apply" below is the command at the top of deploy/kustomization.yaml.
#
# To turn repairs on:
#
# 1. Uncomment `repairs` in deploy/kustomization.yaml, and apply. Without an operator, that is all.
# 2. Wait for the new policies. Until then, the old ones judge applications as before.
#
#      kubectl wait --for=condition=PolicyActive --timeout=5m clusteradmissionpolicy -l spark-sizing/repairs
#
# 3. Delete the old ones, which would otherwise go on judging by the old settings.
#
#      kubectl delete --ignore-not-found clusteradmissionpolicy \
#        spark-sizing-kubeflow-application \
#        spark-sizing-kubeflow-schedule \
#        spark-sizing-kubeflow-connect \
#        spark-sizing-apache-application
#
# To turn them off, keep this component, set `repairConf: false` in deploy/kustomization.yaml, and
# apply. Nothing new is repaired, and a repaired application keeps its values when it is applied
# again. Keeping them is a patch, so the policies must stay mutating.
#
# To remove the component after that:
#
# 1. Commit the repaired values to each application's manifest, and sync. They are in its
#    spark-sizing/filled annotation. Otherwise a later sync may be denied, or rerun the job.
# 2. Comment `repairs` out, apply, and wait until the policies with the old names are active.
# 3. kubectl delete clusteradmissionpolicy -l spark-sizing/repairs
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  # A PodGroup is sized for the job as it will be repaired, so its policy needs these too.
  - target: {kind: ClusterAdmissionPolicy}
    patch: |
      kind: ClusterAdmissionPolicy
      metadata: {name: every-policy}
      spec:
        settings:
          repairConf: true
          rules: {ceiling: fix, queue-undercount: fix}
  # policy.yaml, which gets the ConfigMaps, is mutating already. A SparkCluster is never patched.
  - target:
      kind: ClusterAdmissionPolicy
      name: spark-sizing-(kubeflow-application|kubeflow-schedule|kubeflow-connect|apache-application)
    patch: |
      kind: ClusterAdmissionPolicy
      metadata:
        name: each-application-policy
        labels: {spark-sizing/repairs: "true"}
      spec:
        mutating: true
  - target: {kind: ClusterAdmissionPolicy, name: spark-sizing-kubeflow-application}
    patch: |
      - {op: replace, path: /metadata/name, value: spark-sizing-kubeflow-application-repair}
  - target: {kind: ClusterAdmissionPolicy, name: spark-sizing-kubeflow-schedule}
    patch: |
      - {op: replace, path: /metadata/name, value: spark-sizing-kubeflow-schedule-repair}
  - target: {kind: ClusterAdmissionPolicy, name: spark-sizing-kubeflow-connect}
    patch: |
      - {op: replace, path: /metadata/name, value: spark-sizing-kubeflow-connect-repair}
  - target: {kind: ClusterAdmissionPolicy, name: spark-sizing-apache-application}
    patch: |
      - {op: replace, path: /metadata/name, value: spark-sizing-apache-application-repair}
