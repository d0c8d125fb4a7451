name: patchdesk gate
description: Gates the merge that would land by the target branch's own tests, in containers, and keeps a record that anyone can verify.

inputs:
  working-directory:
    description: The package to gate, from the workspace.
    default: .
  base:
    description: The commit to compare with. By default the event gives it. The checkout needs fetch-depth 0.
  head:
    description: The commit to gate. By default the event gives it.
  suite:
    description: The command that runs the tests. By default, that of the base's patchdesk.toml, or a proposed one.
  junit-from:
    description: The JUnit XML that it writes, for other runners. A path or a pattern.
  base-image:
    description: The image to install on.
  image:
    description: A ready image to run the tests in. Nothing is installed.
  label:
    description: The label with which a maintainer approves the changed expectations of one head.
    default: tests-approved
  accept-test-changes:
    description: Approve all changed expectations, with no label.
    default: "false"
  allow-failing:
    description: Let tests fail that fail on the base too.
    default: "false"
  require-fix:
    description: Fail unless a test fails on the base and passes on the head.
    default: "false"
  require-tested:
    description: Fail a change with lines that no test notices.
    default: "false"
  analysis-seconds:
    description: The time for finding those lines. 0 turns it off.
  artifact:
    description: The name of the artifact that holds the record. By default each use of the action has its own.
  token:
    description: Reads a pull request's labels on merge_group and push. No container gets it.
    default: ${{ github.token }}

outputs:
  outcome:
    description: passed, failed, rejected, inconclusive or error.
    value: ${{ steps.gate.outputs.outcome }}
  reason:
    description: The outcome's reason, such as expectations-changed.
    value: ${{ steps.gate.outputs.reason }}
  record:
    description: The folder with the summary, the JUnit file, the bundle and the viewer.
    value: ${{ steps.gate.outputs.record }}
  artifact:
    description: The name under which that folder is uploaded.
    value: ${{ steps.gate.outputs.artifact }}

runs:
  using: composite
  steps:
    - name: Look at the job's Node
      id: job
      shell: bash
      run: |
        echo "path=$PATH" >>"$GITHUB_OUTPUT"
        node -e 'const [major, minor] = process.versions.node.split("."); process.exit(major * 100 + +minor < 2020 ? 1 : 0)' &&
          command -v npm >/dev/null || echo unfit=true >>"$GITHUB_OUTPUT"
    - if: ${{ steps.job.outputs.unfit }}
      uses: actions/setup-node@v7
      with:
        node-version: 24
        package-manager-cache: false
    # What setup-node puts on the PATH stays for the whole job, so the job's own folders go back ahead of it.
    - name: Leave the job's Node as it was
      id: own
      shell: bash
      run: |
        echo "path=$PATH" >>"$GITHUB_OUTPUT"
        if [ "$PATH" != "$JOB_PATH" ]; then tr : '\n' <<<"$JOB_PATH" | tac >>"$GITHUB_PATH"; fi
      env:
        JOB_PATH: ${{ steps.job.outputs.path }}
    - name: Build patchdesk
      id: build
      shell: bash
      working-directory: ${{ github.action_path }}
      run: PATH=$OWN_PATH && node scripts/install.mjs && npm run -s build:runner && npm run -s build:viewer
      env:
        OWN_PATH: ${{ steps.own.outputs.path }}
    - name: Gate
      id: gate
      shell: bash
      run: PATH=$OWN_PATH && exec node "$GITHUB_ACTION_PATH/runner/dist/action.js"
      # Inputs arrive as variables, so none of them is ever read as shell code.
      env:
        OWN_PATH: ${{ steps.own.outputs.path }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_HEAD: ${{ inputs.head }}
        INPUT_SUITE: ${{ inputs.suite }}
        INPUT_JUNIT_FROM: ${{ inputs.junit-from }}
        INPUT_BASE_IMAGE: ${{ inputs.base-image }}
        INPUT_IMAGE: ${{ inputs.image }}
        INPUT_LABEL: ${{ inputs.label }}
        INPUT_ACCEPT_TEST_CHANGES: ${{ inputs.accept-test-changes }}
        INPUT_ALLOW_FAILING: ${{ inputs.allow-failing }}
        INPUT_REQUIRE_FIX: ${{ inputs.require-fix }}
        INPUT_REQUIRE_TESTED: ${{ inputs.require-tested }}
        INPUT_ANALYSIS_SECONDS: ${{ inputs.analysis-seconds }}
        INPUT_ARTIFACT: ${{ inputs.artifact }}
        INPUT_TOKEN: ${{ inputs.token }}
    # The exit status is the verdict's, even where the upload is refused.
    - if: ${{ !cancelled() && steps.gate.outputs.record }}
      continue-on-error: true
      uses: actions/upload-artifact@v7
      with:
        name: ${{ steps.gate.outputs.artifact }}
        path: ${{ steps.gate.outputs.record }}
