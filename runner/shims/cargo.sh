#!/bin/sh
# shellcheck disable=SC2086 source=runner/shims/common.sh
. "$PATCHDESK_SHIMS/common.sh"

toolchain=''
case ${1:-} in +*) toolchain=$1 && shift ;; esac
case ${1:-} in test | t) ;; *) exec cargo $toolchain "$@" ;; esac
for word; do case $word in --no-run | --list | -h | --help) exec cargo $toolchain "$@" ;; esac done
shift

# Leaves out the flags that would change the form of the report, and notes those that choose what runs.
has_targets='' has_filters='' manifest='' previous=''
for word; do
  shift
  flag=$previous previous=$word
  case $flag in --message-format | --format | --color) continue ;; --manifest-path) manifest=$flag=$word ;; esac
  case $word in
    -q | --quiet | -v | -vv | --verbose | --no-fail-fast | --message-format* | --format* | --color*) continue ;;
    --) has_filters=1 ;;
    --manifest-path=*) manifest=$word ;;
    --lib | --doc | --all-targets | --bin* | --test | --test=* | --tests | --example* | --bench*) has_targets=1 ;;
  esac
  set -- "$@" "$word"
done

# Its first argument is a line of `parts` or `selected`: the flags for some targets, and after `--` the tests' names.
run() {
  targets=${1%% -- *} filters=${1#"${1%% -- *}"}
  shift
  [ -z "$has_filters" ] || filters=''
  section run "$targets"
  IFS=' '
  record cargo $toolchain test --no-fail-fast --message-format=json-render-diagnostics $targets "$@" $filters |
    grep -v '^{"reason":'
  IFS=$newline
}

section start "$(cargo $toolchain locate-project --workspace --message-format plain $manifest 2>/dev/null)"
status=0
if [ -f "$here/selected" ] && [ -z "$has_targets" ]; then
  lines=$(cat "$here/selected")
else
  run '' "$@"
  status=$(last_status) lines=''
  # Cargo runs nothing once one target fails to build, so each then gets a try of its own.
  if [ -z "$has_targets" ] && grep -q '^{"reason":"build-finished","success":false' "$work/output"; then
    lines=$(cat "$here/parts")
  fi
fi
for line in $lines; do
  run "$line" "$@"
  [ "$status" != 0 ] || status=$(last_status)
done
finish "$status"
