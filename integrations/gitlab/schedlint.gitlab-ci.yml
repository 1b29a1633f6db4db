# Copy into your repository, and name it under include: in .gitlab-ci.yml.
schedlint:
  stage: test
  image: golang:1.26
  variables:
    SCHEDLINT_REPOSITORY: https://github.com/schedlint/schedlint.git
    SCHEDLINT_REF: main # pin to a commit
    SCHEDLINT_ARGS: "" # more arguments for `schedlint lint`, split at spaces
  cache:
    key: schedlint-$SCHEDLINT_REF
    paths: [.schedlint-bin]
    when: always
  script:
    - source_folder=$(mktemp -d)
    - git -C "$source_folder" init -q
    - git -C "$source_folder" fetch -q --depth 1 "$SCHEDLINT_REPOSITORY" "$SCHEDLINT_REF"
    - git -C "$source_folder" checkout -q FETCH_HEAD
    - bin=$PWD/.schedlint-bin/$(git -C "$source_folder" rev-parse HEAD)
    - test -x "$bin/schedlint" || { rm -rf .schedlint-bin && go build -C "$source_folder" -o "$bin/" ./cmd/schedlint; }
    - '"$bin/schedlint" lint --output gitlab=gl-code-quality-report.json $SCHEDLINT_ARGS'
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
