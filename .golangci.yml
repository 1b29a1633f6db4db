version: "2"

run:
  build-tags: [bench, browser, conformance, corpus]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        # Imports point one way. Each rule names a layer, and the layers below, which may not import it.
        result:
          files: ["**/internal/{source,untyped,lazy,suggest,words,parallel,atomicfile,quantity}/**", "!$test"]
          deny:
            - pkg: github.com/schedlint/schedlint/internal/result
            - pkg: github.com/schedlint/schedlint/internal/manifest
        config:
          files: ["**/internal/{source,untyped,lazy,suggest,words,parallel,atomicfile,quantity,result,manifest}/**", "!$test"]
          deny:
            - pkg: github.com/schedlint/schedlint/internal/config
        render:
          files: ["**/internal/{source,untyped,lazy,suggest,words,parallel,atomicfile,quantity,result,manifest,config}/**", "!$test"]
          deny:
            - pkg: github.com/schedlint/schedlint/internal/render
        inventory:
          files: ["**/internal/{source,untyped,lazy,suggest,words,parallel,atomicfile,quantity,result,manifest,config,render}/**", "!$test"]
          deny:
            - pkg: github.com/schedlint/schedlint/internal/inventory
        validate:
          files: ["**/internal/{source,untyped,lazy,suggest,words,parallel,atomicfile,quantity,result,manifest,config,render,inventory}/**", "!$test"]
          deny:
            - pkg: github.com/schedlint/schedlint/internal/validate
        selector:
          files: ["**/internal/{source,untyped,lazy,suggest,words,parallel,atomicfile,quantity,result,manifest,config,render,inventory,validate}/**", "!$test"]
          deny:
            - pkg: github.com/schedlint/schedlint/internal/selector
        workload:
          files: ["**/internal/{source,untyped,lazy,suggest,words,parallel,atomicfile,quantity,result,manifest,config,render,inventory,validate,selector}/**", "!$test"]
          deny:
            - pkg: github.com/schedlint/schedlint/internal/workload
        fit:
          files: ["**/internal/{source,untyped,lazy,suggest,words,parallel,atomicfile,quantity,result,manifest,config,render,inventory,validate,selector,workload}/**", "!$test"]
          deny:
            - pkg: github.com/schedlint/schedlint/internal/fit
        placement:
          files: ["**/internal/{source,untyped,lazy,suggest,words,parallel,atomicfile,quantity,result,manifest,config,render,inventory,validate,selector,workload,fit}/**", "!$test"]
          deny:
            - pkg: github.com/schedlint/schedlint/internal/placement
        analysis:
          files: ["**/internal/{source,untyped,lazy,suggest,words,parallel,atomicfile,quantity,result,manifest,config,render,inventory,validate,selector,workload,fit,placement}/**", "!$test"]
          deny:
            - pkg: github.com/schedlint/schedlint/internal/analysis
        analyzers:
          files: ["**/internal/{source,untyped,lazy,suggest,words,parallel,atomicfile,quantity,result,manifest,config,render,inventory,validate,selector,workload,fit,placement,analysis}/**", "!$test"]
          deny:
            - pkg: github.com/schedlint/schedlint/analyzers
            - pkg: github.com/schedlint/schedlint/policies
        rego:
          files: ["**/internal/{source,untyped,lazy,suggest,words,parallel,atomicfile,quantity,result,manifest,config,render,inventory,validate,selector,workload,fit,placement,analysis}/**", "**/{analyzers,policies}/**", "!$test"]
          deny:
            - pkg: github.com/schedlint/schedlint/internal/rego
            - pkg: github.com/schedlint/schedlint/internal/suppress
            - pkg: github.com/schedlint/schedlint/internal/worker
            - pkg: github.com/schedlint/schedlint/internal/cache
        plan:
          files: ["**/internal/{source,untyped,lazy,suggest,words,parallel,atomicfile,quantity,result,manifest,config,render,inventory,validate,selector,workload,fit,placement,analysis,rego,suppress,worker,cache}/**", "**/{analyzers,policies}/**", "!$test"]
          deny:
            - pkg: github.com/schedlint/schedlint/internal/plan
            - pkg: github.com/schedlint/schedlint/internal/scaffold
        driver:
          files: ["**/internal/{source,untyped,lazy,suggest,words,parallel,atomicfile,quantity,result,manifest,config,render,inventory,validate,selector,workload,fit,placement,analysis,rego,suppress,worker,cache,plan,scaffold}/**", "**/{analyzers,policies}/**", "!$test"]
          deny:
            - pkg: github.com/schedlint/schedlint/internal/driver
        deps:
          files: ["**/internal/{source,untyped,lazy,suggest,words,parallel,atomicfile,quantity,result,manifest,config,render,inventory,validate,selector,workload,fit,placement,analysis,rego,suppress,worker,cache,plan,scaffold,driver}/**", "**/{analyzers,policies}/**", "!$test"]
          deny:
            - pkg: github.com/schedlint/schedlint/internal/deps
            - pkg: github.com/schedlint/schedlint/internal/fix
        report:
          files: ["**/internal/{source,untyped,lazy,suggest,words,parallel,atomicfile,quantity,result,manifest,config,render,inventory,validate,selector,workload,fit,placement,analysis,rego,suppress,worker,cache,plan,scaffold,driver,deps,fix}/**", "**/{analyzers,policies}/**", "!$test"]
          deny:
            - pkg: github.com/schedlint/schedlint/internal/report
            - pkg: github.com/schedlint/schedlint/internal/explain
        cli:
          files: ["**/internal/{source,untyped,lazy,suggest,words,parallel,atomicfile,quantity,result,manifest,config,render,inventory,validate,selector,workload,fit,placement,analysis,rego,suppress,worker,cache,plan,scaffold,driver,deps,fix,report,explain}/**", "**/{analyzers,policies}/**", "!$test"]
          deny:
            - pkg: github.com/schedlint/schedlint/internal/cli
        # Each engine stays behind one package.
        helm:
          files: ["$all", "!**/internal/{render/helm,deps}/**", "!$test"]
          deny:
            - pkg: helm.sh/helm
        kustomize:
          files: ["$all", "!**/internal/render/kustomize/**", "!$test"]
          deny:
            - pkg: sigs.k8s.io/kustomize
        opa:
          files: ["$all", "!**/internal/rego/**"]
          deny:
            - pkg: github.com/open-policy-agent
  exclusions:
    presets: [std-error-handling]
    rules:
      # Users still write Kustomize's deprecated fields, and api/builtins is the only public door to its transformers.
      - path: internal/render/kustomize/
        linters: [staticcheck]
        text: SA1019

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/schedlint/schedlint]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
