import { readFileSync } from 'node:fs';
import type { ProtocolName } from '../../../../shared/derive/protocols/protocol.ts';
import { installedPath } from '../../system/installation.ts';

/** Where a preset's own interpreter and packages are mounted, read-only and on no search path. */
export const TOOLKIT = '/opt/patchdesk-agent';

/** A real agent, and how to install and start it. */
export interface Preset {
  /** What is installed. Presets that differ only in `flags` share that. */
  program: string;
  version: string;
  /** The image in which it is installed, unless one that the operator names has what it needs. */
  base: string;
  needs: string;
  /** Succeeds in an image that has what it needs, and prints the real path of the interpreter. */
  probe: string;
  /** It is a program of its own, so the interpreter that installs it is not kept. */
  isNative?: boolean;
  /** Installs it below the current folder, with `$program` as that path, and lists its packages in `packages.txt`. */
  install: string;
  /** The script that starts it, with `$interpreter` as the command of its own interpreter. */
  start: string;
  /** Arguments with which that script loads the agent and ends. */
  check: string;
  /** Arguments with which a run starts that script. */
  flags?: string[];
  files(): Record<string, string>;
  /** The only API that it calls, where that is not chat completions. */
  protocol?: ProtocolName;
  /** The default of `--max-output-tokens`. */
  outputTokens?: number;
}

const PI_VERSION = '0.73.1';
const PI_PACKAGE = '@mariozechner/pi-coding-agent';
const CLAUDE_VERSION = '2.1.358';
const CODEX_VERSION = '0.177.3';
/** These agents have their model think before it acts, and write whole files. */
const ROOMY_OUTPUT_TOKENS = 32_000;

const COPY_STANDARD_LIBRARY = `
import os, shutil, sysconfig
library = sysconfig.get_path("stdlib")
unneeded = shutil.ignore_patterns("site-packages", "test", "idlelib", "config-3*", "_tkinter*", "sitecustomize.py")
shutil.copytree(library, os.path.join(os.path.basename(os.path.dirname(library)), os.path.basename(library)), ignore=unneeded)`;

const PI_SETTINGS = `
const { mkdirSync, writeFileSync } = require('node:fs');
const { PI_CODING_AGENT_DIR: folder, OPENAI_BASE_URL: baseUrl, PATCHDESK_MODEL: id, PATCHDESK_MAX_OUTPUT_TOKENS: most } = process.env;
const compat = { supportsDeveloperRole: false, supportsStore: false };
const patchdesk = { baseUrl, api: 'openai-completions', apiKey: 'OPENAI_API_KEY', compat, models: [{ id, maxTokens: Number(most) }] };
mkdirSync(folder, { recursive: true });
writeFileSync(folder + '/models.json', JSON.stringify({ providers: { patchdesk } }));
writeFileSync(folder + '/settings.json', JSON.stringify({ defaultProvider: 'patchdesk', defaultModel: id }));
`;

const IN_NODE = {
  base: 'node:22-slim',
  needs: 'Node 20.6 or later with npm',
  probe: `command -v npm >/dev/null && node -p '
    if (process.versions.node.localeCompare("20.6", "en", { numeric: true }) < 0) process.exit(1);
    process.execPath'`,
  check: '--version',
};

function installByNpm(words: string): string {
  return `
    npm install --prefix . --ignore-scripts --no-audit --no-fund --loglevel error ${words}
    $program -p 'Object.entries(require("./package-lock.json").packages).map(([path, { version }]) => path + "@" + version).join("\\n")' >packages.txt
    rm package-lock.json node_modules/.package-lock.json`;
}

/** LiteLLM makes its requests, and changes every week. */
const miniAt = (version: string, litellm: string, script: string): Preset => ({
  program: 'mini-swe-agent',
  version,
  base: 'python:3.12-slim',
  needs: 'Python 3.10 or later with pip',
  probe: `python3 -I -c 'import os, pip, sys; assert sys.version_info >= (3, 10); print(os.path.realpath(sys.executable))'`,
  install: `
    $program -I -c '${COPY_STANDARD_LIBRARY}'
    $program -I -m pip install --quiet --target packages mini-swe-agent==${version} litellm==${litellm}
    $program -I -m pip freeze --path packages >packages.txt`,
  start: `exec $interpreter -I -S -X utf8 ${TOOLKIT}/mini.py "$@"`,
  check: '--check',
  files: () => ({ 'mini.py': readFileSync(installedPath('python', 'agent', script), 'utf8') }),
});

const MINI = miniAt('2.4.6', '1.115.1', 'mini.py');

/** What releases had. A run records its preset's version, so a stopped campaign goes on with the one that it began with. */
const EARLIER = [miniAt('1.15.0', '1.114.2', 'mini_1.py')];

export const PRESETS: Record<string, Preset> = {
  'claude-code': {
    ...IN_NODE,
    program: 'claude-code',
    version: CLAUDE_VERSION,
    isNative: true,
    install: `${installByNpm(`@anthropic-ai/claude-code@${CLAUDE_VERSION}`)}
      mv node_modules/@anthropic-ai/claude-code-linux-*64/claude . && rm -r node_modules`,
    start: `
      command -v bash >/dev/null || { echo 'It needs bash in its image. Name one with --agent-image.'; exit 1; }
      export CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 CLAUDE_CODE_MAX_OUTPUT_TOKENS=$PATCHDESK_MAX_OUTPUT_TOKENS
      exec ${TOOLKIT}/claude --disallowed-tools WebSearch,WebFetch --print --model "$PATCHDESK_MODEL" \\
        --dangerously-skip-permissions "$@" <"$PATCHDESK_REQUEST"`,
    files: () => ({}),
    protocol: 'messages',
    outputTokens: ROOMY_OUTPUT_TOKENS,
  },
  codex: {
    ...IN_NODE,
    program: 'codex',
    version: CODEX_VERSION,
    isNative: true,
    install: `${installByNpm(`@openai/codex@${CODEX_VERSION}`)}
      mv node_modules/@openai/codex-linux-*/vendor/* codex && rm -r node_modules`,
    start: `
      exec ${TOOLKIT}/codex/bin/codex exec --skip-git-repo-check --dangerously-bypass-approvals-and-sandbox \\
        --model "$PATCHDESK_MODEL" -c model_provider=patchdesk -c web_search=disabled \\
        -c "model_providers.patchdesk={name='patchdesk',base_url='$OPENAI_BASE_URL',env_key='OPENAI_API_KEY'}" \\
        "$@" - <"$PATCHDESK_REQUEST"`,
    files: () => ({}),
    protocol: 'responses',
    outputTokens: ROOMY_OUTPUT_TOKENS,
  },
  'mini-swe-agent': MINI,
  'mini-swe-agent-text': { ...MINI, flags: ['--text'] },
  pi: {
    ...IN_NODE,
    program: 'pi',
    version: PI_VERSION,
    install: installByNpm(`--omit=optional ${PI_PACKAGE}@${PI_VERSION}`),
    start: `
      export PI_CODING_AGENT_DIR=$HOME/.pi/agent PI_OFFLINE=1
      $interpreter ${TOOLKIT}/settings.cjs
      exec $interpreter ${TOOLKIT}/node_modules/${PI_PACKAGE}/dist/cli.js --print --no-session "$@" <"$PATCHDESK_REQUEST"`,
    files: () => ({ 'settings.cjs': PI_SETTINGS }),
  },
};

export function presetNamed(given = '', version?: string): Preset | undefined {
  const name = given.trim();
  const earlier = EARLIER.find((each) => each.program === name && each.version === version);
  return earlier ?? (Object.hasOwn(PRESETS, name) ? PRESETS[name] : undefined);
}

export const PRESET_COMMAND = `sh ${TOOLKIT}/start`;
