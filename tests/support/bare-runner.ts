import { spawnSync } from 'node:child_process';

const WORDS = {
  PASSED: 'passed',
  XPASS: 'passed',
  XFAIL: 'passed',
  FAILED: 'failed',
  ERROR: 'failed',
  SKIPPED: 'skipped',
};

/** Each test's status as pytest itself prints it, with no part of patchdesk involved. */
export function barePytest(cwd: string, args: string[], env: object) {
  const { stdout } = spawnSync('python', ['-m', 'pytest', '-v', '-p', 'no:cacheprovider', ...args], {
    cwd,
    env: { ...process.env, ...env, PYTHONDONTWRITEBYTECODE: '1' },
    encoding: 'utf8',
  });
  const lines = [...stdout.matchAll(/^(\S+::.*?) (PASSED|XPASS|XFAIL|FAILED|ERROR|SKIPPED)\b/gm)];
  return Object.fromEntries(lines.map(([, id, word]) => [id, WORDS[word]]));
}
