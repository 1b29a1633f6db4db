# Copy to .pre-commit-config.yaml, and run `pre-commit autoupdate` to pin rev.
repos:
  - repo: https://github.com/schedlint/schedlint
    rev: main
    hooks:
      - id: schedlint # or schedlint-system, to use a binary on PATH
        args: [--nodes, clusters/prod.yaml] # not needed with a .schedlint.yaml
        verbose: true # show warnings when the commit passes
