nodes: clusters/prod.yaml
targets:
  - helm: chart
    values: [env/prod.yaml]
