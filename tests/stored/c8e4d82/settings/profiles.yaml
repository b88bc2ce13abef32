lookups: true
ceilings:
  pod: {cpu: 12, memory: 32Gi}
profiles:
  - name: trial
    namespaces: [trial-*]
    settings: {enforce: false}
  - name: science
    namespaces: [ml-*, notebooks]
    settings:
      ceilings:
        pod: {cpu: 8}
  - name: batch
    namespaceLabels: {example.com/tier: batch}
    settings:
      ceilings:
        pod: {cpu: 16, memory: null}
