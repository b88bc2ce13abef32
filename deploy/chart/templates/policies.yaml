{{ include "spark-sizing.resources" . }}
