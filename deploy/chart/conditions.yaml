# `make generate` writes this file, from its template in xtask/generate/templates.
#
# The matchConditions that targets.yaml refers to. Each lets through all that the module acts on.

built-in/no-pod-but-a-possible-spark:
  name: no-pod-but-a-possible-spark
  expression: >-
    request.kind.kind in ['ConfigMap', 'Scale']
    || [request.kind.kind == 'Pod' ? object : (request.kind.kind == 'CronJob' ? object.spec.jobTemplate : object).spec.template].exists(pod, ['spark-role', 'oshinko-type', 'radanalytics.io/podType'].exists(key, pod.?metadata.?labels[?key].hasValue())
    || ['spark-sizing/role', 'spark-sizing/conf'].exists(key, pod.?metadata.?annotations[?key].hasValue())
    || size(pod.spec.containers) > 16
    || pod.spec.containers.exists(c, (has(c.env) && (size(c.env) > 512
    || c.env.exists(variable, variable.name.startsWith('SPARK_')
    || variable.name == 'PYSPARK_SUBMIT_ARGS'
    || variable.name == 'SPARKR_SUBMIT_ARGS')))
    || [([c.name, dyn(c.?image.orValue(''))] + c.?command.orValue([]) + c.?args.orValue([])).join(' ')] .exists(text, size(text) > 16384
    || text.matches('spark|SPARK|start-'))))
    || (request.operation == 'UPDATE' && oldObject.?spec.?template.?metadata.?annotations[?'spark-sizing/filled'].hasValue())

built-in/no-configmap-but-a-drivers:
  name: no-configmap-but-a-drivers
  expression: >-
    request.resource.resource != 'configmaps'
    || (object.metadata.?name.orValue('').matches('spark-drv.*-conf-map$') && 'spark.properties' in object.?data.orValue({}))

built-in/no-scale-but-a-possible-sparks-growth:
  name: no-scale-but-a-possible-sparks-growth
  expression: >-
    request.kind.kind != 'Scale'
    || (object.?spec.?replicas.orValue(0) > oldObject.?spec.?replicas.orValue(0) && [object.metadata.name, object.?status.?selector.orValue('')] .exists(text, text.matches('(?i)spark|worker|oshinko-type|radanalytics.io/podType')))

built-in/no-job-of-a-cronjob:
  name: no-job-of-a-cronjob
  expression: >-
    request.kind.kind != 'Job'
    || !object.metadata.?ownerReferences.orValue([]).exists(owner, owner.kind == 'CronJob')

volcano/may-be-sparks:
  name: may-be-sparks
  expression: >-
    object.metadata.?name.orValue('').matches('^(spark-[0-9a-f]{32}|.+-[0-9]+)-podgroup$')
    || object.metadata.?annotations.orValue({}).exists(key, key.startsWith('spark-sizing/'))
    || 'spark.operator/spark-app-name' in object.metadata.?labels.orValue({})
    || object.metadata.?ownerReferences.orValue([]).exists(owner, owner.kind == 'SparkApplication')

volcano/more-than-a-status-update:
  name: more-than-a-status-update
  expression: >-
    request.operation == 'CREATE'
    || object.?spec != oldObject.?spec
    || object.metadata.?annotations != oldObject.metadata.?annotations
    || object.metadata.?labels != oldObject.metadata.?labels
    || object.metadata.?ownerReferences != oldObject.metadata.?ownerReferences

volcano/not-made-by-volcano:
  name: not-made-by-volcano
  expression: >-
    !object.metadata.?name.orValue('').matches('^podgroup-[0-9a-f-]{36}$')

coscheduling/may-be-sparks:
  name: may-be-sparks
  expression: >-
    object.metadata.?name.orValue('').matches('^(spark-[0-9a-f]{32}|.+-[0-9]+)-podgroup$')
    || object.metadata.?annotations.orValue({}).exists(key, key.startsWith('spark-sizing/'))
    || 'spark.operator/spark-app-name' in object.metadata.?labels.orValue({})
    || object.metadata.?ownerReferences.orValue([]).exists(owner, owner.kind == 'SparkApplication')

coscheduling/more-than-a-status-update:
  name: more-than-a-status-update
  expression: >-
    request.operation == 'CREATE'
    || object.?spec != oldObject.?spec
    || object.metadata.?annotations != oldObject.metadata.?annotations
    || object.metadata.?labels != oldObject.metadata.?labels
    || object.metadata.?ownerReferences != oldObject.metadata.?ownerReferences
    || (object.?status.?phase.orValue('') == '' && oldObject.?status.?phase.orValue('') != '')
