// The analysis of a one-function change, beside mutmut and Stryker set to the same function or lines.
// Usage: tsx tests/bench/mutation-tools.ts CACHETOOLS_CLONE DEFU_CLONE [ROUNDS]. It needs Docker, and a network to install.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gate } from '../../runner/src/gate/gate.ts';
import type { GateOptions } from '../../runner/src/gate/options.ts';
import { cacheFolder } from '../../runner/src/system/installation.ts';
import { summarizeAnalysis } from '../../shared/present/analysis.ts';
import { median, rounded } from './figure.ts';

interface Subject {
  clone: string;
  tool: string;
  file: string;
  /** The base has `broken` in place of `right`, so the change mends one function, and old tests notice. */
  right: string;
  broken: string;
  install: string;
  /** Prepares the tool, and then runs it. Only the second is timed. */
  commands(line: number): [string, string];
}

const [cachetools = '', defu = '', rounds = '3'] = process.argv.slice(2);
const cache = mkdtempSync(join(tmpdir(), 'patchdesk-bench-'));
process.env.XDG_CACHE_HOME = cache;
process.on('exit', () => rmSync(cache, { recursive: true }));

const SUBJECTS: Subject[] = [
  {
    clone: cachetools,
    tool: 'mutmut',
    file: 'src/cachetools/keys.py',
    right: 'key += tuple(type(v) for v in args)',
    broken: 'key += tuple(v for v in args)',
    install: 'python -m pip install mutmut',
    commands: () => [
      `printf '\\n[mutmut]\\npaths_to_mutate=src/\\n' >>setup.cfg`,
      'mutmut run "cachetools.keys.x_typedkey__*"',
    ],
  },
  {
    clone: defu,
    tool: 'Stryker',
    file: 'src/defu.ts',
    right: 'value === null || value === undefined',
    broken: 'value === undefined',
    install:
      'apt-get update && apt-get install -y procps && npm install --prefix "$HOME/stryker" @stryker-mutator/core @stryker-mutator/vitest-runner --legacy-peer-deps',
    commands: (line) => [
      'cp -r "$(find /home /tmp /root /opt -maxdepth 3 -type d -name stryker 2>/dev/null | head -1)" .stryker',
      `node .stryker/node_modules/@stryker-mutator/core/bin/stryker.js run --testRunner vitest --reporters clear-text --plugins "$PWD/.stryker/node_modules/@stryker-mutator/vitest-runner/dist/src/index.js" --ignorePatterns .stryker --mutate src/defu.ts:${line}-${line}`,
    ],
  },
];

async function measure({ clone, tool, file, right, broken, install, commands }: Subject): Promise<boolean> {
  const repo = mkdtempSync(join(tmpdir(), 'patchdesk-bench-'));
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.invalid', ...args], { cwd: repo });
  const gated = async (options: Partial<GateOptions>) => {
    const { change, reason } = await gate({ repo, base: 'HEAD~', head: 'HEAD', sandbox: 'docker', ...options });
    if (!change || reason !== 'all-passed') throw new Error(`${clone}: the gate says ${reason}.`);
    return change;
  };
  try {
    execFileSync('git', ['clone', '--quiet', clone, repo]);
    const text = readFileSync(join(repo, file), 'utf8');
    if (!text.includes(right)) throw new Error(`${clone}: ${file} lacks "${right}".`);
    for (const version of [text.replace(right, broken), text]) {
      writeFileSync(join(repo, file), version);
      git('commit', '--quiet', '--all', '--message', 'Edit one function');
    }
    const { suite } = await gated({ analysisSeconds: 0 });
    const { runtime } = await gated({ analysisSeconds: 0, install: [...(suite.environment.install ?? []), install] });
    const [prepare, run] = commands(text.slice(0, text.indexOf(right)).split('\n').length);
    // Timed inside its container, so that none of Docker's own time counts against the tool.
    const script = `cd /testbed && cat >${file} && ${prepare} && TIMEFORMAT=%R && { time ${run} >/tmp/log 2>&1; } 2>&1 || { cat /tmp/log >&2; exit 1; }`;
    const docker = [
      'run',
      '--rm',
      '-i',
      '--network=none',
      '--entrypoint',
      'bash',
      runtime.imageDigest ?? '',
      '-c',
      script,
    ];
    const [ours, theirs]: [number[], number[]] = [[], []];
    let summary = '';
    for (let round = 0; round < Number(rounds); round++) {
      // The base stays cached, and no try of the analysis does.
      rmSync(join(cacheFolder(), 'analysis'), { recursive: true, force: true });
      const { analysis } = await gated({});
      if (!analysis) throw new Error(`${clone}: there is no analysis.`);
      ours.push(analysis.ms / 1000);
      summary = `${summarizeAnalysis(analysis)}, in ${analysis.tries.length} tries`;
      theirs.push(Number(execFileSync('docker', docker, { input: text, encoding: 'utf8' })));
    }
    const [added, peer] = [median(ours), median(theirs)];
    const isMet = added < 10 && 2 * added <= peer;
    console.log(`${file}: the analysis adds ${rounded(added)} s (${summary}); ${tool} takes ${rounded(peer)} s.`);
    console.log(`  Under 10 s, and twice as fast: ${isMet ? 'met' : 'missed'}`);
    return isMet;
  } finally {
    rmSync(repo, { recursive: true });
  }
}

for (const subject of SUBJECTS.filter(({ clone }) => clone)) if (!(await measure(subject))) process.exitCode = 1;
