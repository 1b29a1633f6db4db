#!/usr/bin/env bash
# Has the real pre-commit install both hooks from this checkout's HEAD, by a
# local git URL, and tries commits against them. Needs git, go and pre-commit.
set -euo pipefail

project=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# pre-commit builds in a GOPATH of its own; these spare it the downloads and most of the compiling.
GOMODCACHE=$(go env GOMODCACHE) GOCACHE=$(go env GOCACHE)
export GOMODCACHE GOCACHE PRE_COMMIT_HOME=$work/pre-commit XDG_CACHE_HOME=$work/cache

fail() {
  cat "$work/log"
  echo "FAIL: $1"
  exit 1
}

commit() {
  git add -A
  git -c user.name=check -c user.email=check@example.com -c commit.gpgsign=false commit -q -m "$1" > "$work/log" 2>&1
}

passes() {
  commit "$1" || fail "$hook blocked $1"
  grep -q Passed "$work/log" || fail "$hook did not run on $1"
  echo "ok: $hook passes $1"
}

blocks() {
  if commit "$1"; then fail "$hook passed $1"; fi
  grep -qF -- "$2" "$work/log" || fail "$hook blocked $1 without naming $2"
  echo "ok: $hook blocks $1, naming $2"
  git reset -q --hard
}

for hook in schedlint schedlint-system; do
  cp -R "$project/integrations/testdata/repo" "$work/$hook"
  cd "$work/$hook"
  git init -q
  cat > .pre-commit-config.yaml << EOF
repos:
  - repo: file://$project
    rev: $(git -C "$project" rev-parse HEAD)
    hooks: [{id: $hook}]
EOF
  pre-commit install > /dev/null
  passes "the first commit"

  printf 'nodeSelector:\n  disktype: sdd\n' > env/prod.yaml
  blocks "a broken values file" env/prod.yaml:2:13
  printf 'nodeSelector:\n  disktype: ssd # mended\n' > env/prod.yaml
  passes "the mended values file"
  rm env/prod.yaml
  blocks "a deleted values file" env/prod.yaml
  git show HEAD:clusters/prod.yaml | sed s/ssd/hdd/ > clusters/prod.yaml
  blocks "a changed inventory" env/prod.yaml:2:13

  installed=$(echo "$PRE_COMMIT_HOME"/*/golangenv-*/bin)
  [ "$(ls "$installed")" = schedlint ] || fail "$installed holds more than schedlint"
  PATH=$installed:$PATH # for schedlint-system
done

cd "$work"
cp -R "$project/fixtures/demo" demo
status=0
(cd demo && schedlint lint) > log 2>&1 || status=$?
[ "$status" -le 1 ] && grep -q '^Checked [1-9]' log || fail "the installed binary cannot lint the demo"
echo "ok: the installed binary lints the demo outside the checkout"
