import { readFileSync } from 'node:fs';
import { installedPath } from '../../system/installation.ts';

/** Where a preset's own interpreter and packages are mounted, read-only and on no search path. */
export const TOOLKIT = '/opt/patchdesk-agent';

/** A real agent, and how to install and start it. */
export interface Preset {
  version: string;
  /** The image in which it is installed, unless one that the operator names has what it needs. */
  base: string;
  needs: string;
  /** Succeeds in an image that has what it needs, and prints the real path of the interpreter. */
  probe: string;
  /** Installs it below the current folder, with `$program` as that path, and lists its packages in `packages.txt`. */
  install: string;
  /** The script that starts it, with `$interpreter` as the command of its own interpreter. */
  start: string;
  /** Arguments with which that script loads the agent and ends. */
  check: string;
  files(): Record<string, string>;
}

const MINI_VERSION = '1.15.0';
/** It makes mini-swe-agent's requests, and changes every week. */
const LITELLM_VERSION = '1.114.2';
const PI_VERSION = '0.73.1';
const PI_PACKAGE = '@mariozechner/pi-coding-agent';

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

export const PRESETS: Record<string, Preset> = {
  'mini-swe-agent': {
    version: MINI_VERSION,
    base: 'python:3.12-slim',
    needs: 'Python 3.10 or later with pip',
    probe: `python3 -I -c 'import os, pip, sys; assert sys.version_info >= (3, 10); print(os.path.realpath(sys.executable))'`,
    install: `
      $program -I -c '${COPY_STANDARD_LIBRARY}'
      $program -I -m pip install --quiet --target packages mini-swe-agent==${MINI_VERSION} litellm==${LITELLM_VERSION}
      $program -I -m pip freeze --path packages >packages.txt`,
    start: `exec $interpreter -I -S -X utf8 ${TOOLKIT}/mini.py "$@"`,
    check: '--check',
    files: () => ({ 'mini.py': readFileSync(installedPath('python', 'agent', 'mini.py'), 'utf8') }),
  },
  pi: {
    version: PI_VERSION,
    base: 'node:22-slim',
    needs: 'Node 20.6 or later with npm',
    probe: `command -v npm >/dev/null && node -p '
      if (process.versions.node.localeCompare("20.6", "en", { numeric: true }) < 0) process.exit(1);
      process.execPath'`,
    install: `
      npm install --prefix . --ignore-scripts --omit=optional --no-audit --no-fund --loglevel error ${PI_PACKAGE}@${PI_VERSION}
      $program -p 'Object.entries(require("./package-lock.json").packages).map(([path, { version }]) => path + "@" + version).join("\\n")' >packages.txt
      rm package-lock.json node_modules/.package-lock.json`,
    start: `
      export PI_CODING_AGENT_DIR=$HOME/.pi/agent PI_OFFLINE=1
      $interpreter ${TOOLKIT}/settings.cjs
      exec $interpreter ${TOOLKIT}/node_modules/${PI_PACKAGE}/dist/cli.js --print --no-session "$@" <"$PATCHDESK_REQUEST"`,
    check: '--version',
    files: () => ({ 'settings.cjs': PI_SETTINGS }),
  },
};

export function presetNamed(name: string): Preset | undefined {
  return Object.hasOwn(PRESETS, name) ? PRESETS[name] : undefined;
}

export const PRESET_COMMAND = `sh ${TOOLKIT}/start`;
