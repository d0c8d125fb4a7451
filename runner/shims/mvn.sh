#!/bin/sh
# shellcheck disable=SC2086 source=runner/shims/common.sh
. "$PATCHDESK_SHIMS/common.sh"

program=mvn
case ${1:-} in */mvnw) program=$1 && shift ;; esac

narrowing=$(cat "$here/narrowing")
for word; do
  shift
  case $word in
    -ff | --fail-fast | -fae | --fail-at-end) continue ;;
    -Dtest=*) narrowing='' ;;
  esac
  set -- "$@" "$word"
done

reports() { find "$(cat "$here/root")" -type f -path '*/*-reports/*' -name 'TEST-*.xml' ! -path '*/src/*/resources/*' "$@"; }

# A report that is here already was committed, or has been sent.
reports -exec rm -f -- {} +
section start
section log
# Without `ignore`, a failed test would keep every module that depends on its own from being tested.
record "$program" -B -fae -Dmaven.test.failure.ignore=true -Dsurefire.skipAfterFailureCount=0 "$@" $narrowing
status=$(last_status)
if grep -qE '^\[ERROR\] .*There (are test failures|was a timeout|was an error in the forked)' "$work/output"; then status=1; fi

for report in $(reports | sort); do
  section file "$report"
  cat "$report" >>"$channel"
done
finish "$status"
