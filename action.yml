name: patchdesk gate
description: Runs a pull request's own tests against its base, in containers, and keeps a record that anyone can verify.

inputs:
  base:
    description: The commit to compare with. The checkout needs fetch-depth 0.
    default: ${{ github.event.pull_request.base.sha }}
  head:
    description: The commit to gate.
    default: ${{ github.event.pull_request.head.sha || github.sha }}
  suite:
    description: The command that runs the tests. By default, that of the base's patchdesk.toml, or a proposed one.
  junit-from:
    description: The JUnit XML that it writes, for runners other than pytest and unittest.
  image:
    description: A ready image to run it in.
  accept-test-changes:
    description: Accept edits to tests that hide a regression.
    default: "false"
  require-fix:
    description: Fail unless a test fails on the base and passes on the head.
    default: "false"
  artifact:
    description: The name of the artifact that holds the bundle and the viewer.
    default: patchdesk

outputs:
  outcome:
    description: passed, failed, rejected, inconclusive or error.
    value: ${{ steps.gate.outputs.outcome }}

runs:
  using: composite
  steps:
    - uses: actions/setup-node@v4
      with:
        node-version: 22
    - name: Build patchdesk
      shell: bash
      working-directory: ${{ github.action_path }}
      run: node scripts/install.mjs && npm run -s build:runner && npm run -s build:viewer
    - name: Gate
      id: gate
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/gate-action.sh"
      # Inputs reach the script as variables, so none of them is ever read as shell code.
      env:
        INPUT_BASE: ${{ inputs.base }}
        INPUT_HEAD: ${{ inputs.head }}
        INPUT_SUITE: ${{ inputs.suite }}
        INPUT_JUNIT_FROM: ${{ inputs.junit-from }}
        INPUT_IMAGE: ${{ inputs.image }}
        INPUT_ACCEPT_TEST_CHANGES: ${{ inputs.accept-test-changes }}
        INPUT_REQUIRE_FIX: ${{ inputs.require-fix }}
        INPUT_AUTHOR: ${{ github.event.pull_request.user.login || github.actor }}
    - if: ${{ !cancelled() && steps.gate.outputs.record }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.gate.outputs.record }}
