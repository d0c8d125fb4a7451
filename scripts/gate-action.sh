#!/usr/bin/env bash
# The gate step of action.yml. It works outside the checkout, so no file of the pull request is taken for our state.
set -euo pipefail
cli=$(cd "$(dirname "$0")/.." && pwd)/runner/dist/cli.js
patchdesk() { node "$cli" "$@"; }

work=$(mktemp -d "$RUNNER_TEMP/patchdesk.XXXXXX")
cd "$work"
mkdir record
# The key is made for this job and dies with it, so the action needs no secret.
export XDG_CONFIG_HOME=$work/config

flags=(--repo "$GITHUB_WORKSPACE" --base="$INPUT_BASE" --head="$INPUT_HEAD" --author="$INPUT_AUTHOR" --sandbox docker)
if [ -n "${INPUT_SUITE:-}" ]; then flags+=(--suite="$INPUT_SUITE"); fi
if [ -n "${INPUT_JUNIT_FROM:-}" ]; then flags+=(--junit-from="$INPUT_JUNIT_FROM"); fi
if [ -n "${INPUT_IMAGE:-}" ]; then flags+=(--image="$INPUT_IMAGE"); fi
if [ "${INPUT_ACCEPT_TEST_CHANGES:-}" = true ]; then flags+=(--accept-test-changes); fi
if [ "${INPUT_REQUIRE_FIX:-}" = true ]; then flags+=(--require-fix); fi

# Tests print what they like, and the job's log would obey a line that looks like a workflow command.
token=$(node -p 'crypto.randomUUID()')
echo "::stop-commands::$token"
status=0
patchdesk check "${flags[@]}" --save --json --markdown record/summary.md --junit record/junit.xml >result.json || status=$?
field() { node -p "JSON.parse(fs.readFileSync('result.json', 'utf8')).$1 ?? ''"; }
if [ -f record/summary.md ]; then tee -a "$GITHUB_STEP_SUMMARY" <record/summary.md; fi
echo "::$token::"

outcome=$(field outcome)
printf 'outcome=%s\nrecord=%s\n' "${outcome:-error}" "$work/record" >>"$GITHUB_OUTPUT"
run=$(field run)
# A run that holds a secret is held back. Its verdict still stands.
if [ -n "$run" ] && patchdesk publish; then
  patchdesk export "$run" --out record/bundle.zip
  patchdesk site record/viewer.html --single-file
fi
exit "$status"
