# Replays someone else's site on this fork's own runner, and signs a receipt of each run.
# Set the secret PATCHDESK_SIGNING_KEY first (openssl rand -hex 32). docs/verifying.md says what to do with the receipts.
name: Witness a site

on:
  workflow_dispatch:
    inputs:
      site:
        description: The URL of a patchdesk site, or of one of its runs
        required: true

permissions:
  contents: read

jobs:
  replay:
    runs-on: ubuntu-latest
    timeout-minutes: 360
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 22
      - run: npm ci --ignore-scripts && npm run build:runner
      - name: Replay and sign
        env:
          SITE: ${{ inputs.site }}
          PATCHDESK_SIGNING_KEY: ${{ secrets.PATCHDESK_SIGNING_KEY }}
        run: |
          : "${PATCHDESK_SIGNING_KEY:?Set this secret, or nobody can tell whose receipts these are.}"
          node runner/dist/cli.js replay --sandbox docker --yes --sign --out receipts.jsonl \
            --where "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID" -- "$SITE"
      # A replay that disagrees fails the step above, and its receipts matter most.
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: receipts
          path: receipts.jsonl
