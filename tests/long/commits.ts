// Gates each of a clone's last commits, and runs the bare test command on it in the same image.
// Usage: tsx tests/long/commits.ts CLONE RESULTS.jsonl [COUNT]. It goes on from the results that the file has.
import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { gate } from '../../runner/src/gate/gate.ts';

const [clone, file, count = '30'] = process.argv.slice(2);
const git = (...args: string[]) => execFileSync('git', args, { cwd: clone, maxBuffer: 1 << 30 });

/** No reporter of ours takes part: the commit's files replace the image's, and the exit status is the verdict. */
function runBare(commit: string, image: string, command: string): boolean {
  const replace = `cd /testbed && rm -f -- "$@" && tar -x -m --no-overwrite-dir || exit 125; ${command}`;
  const deleted = String(git('diff', '-z', '--name-only', '--no-renames', '--diff-filter=D', `${commit}^`, commit));
  const confined = ['--rm', '-i', '--network=none', '-e', 'CI=true', '-e', 'HOME=/tmp', '--entrypoint', 'sh'];
  const { status, stderr } = spawnSync(
    'docker',
    ['run', ...confined, image, '-c', replace, 'sh', ...deleted.split('\0').filter(Boolean)],
    {
      input: git('archive', commit),
      maxBuffer: 1 << 30,
    },
  );
  if (status === 125 || status === null) throw new Error(`The bare run of ${commit} did not start: ${stderr}`);
  return status === 0;
}

const read = () =>
  existsSync(file)
    ? readFileSync(file, 'utf8')
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line))
    : [];

const done = new Set(read().map(({ commit }) => commit));
const commits = String(git('rev-list', '--first-parent', '--min-parents=1', `--max-count=${count}`, 'HEAD'))
  .trim()
  .split('\n');
for (const commit of commits.reverse().filter((each) => !done.has(each))) {
  const options = { repo: clone, base: `${commit}^`, head: commit, sandbox: 'docker', analysisSeconds: 0 } as const;
  const { outcome, reason, change } = await gate(options);
  // The image holds the base's packages, so it cannot say what CI would of a commit that changes them.
  const image = reason === 'dependencies-changed' ? undefined : change?.runtime.imageDigest;
  const bare = change && image ? (runBare(commit, image, change.suite.command) ? 'passes' : 'fails') : 'not run';
  appendFileSync(file, `${JSON.stringify({ commit, outcome, reason, bare })}\n`);
  console.log(commit.slice(0, 8), outcome, reason, `bare: ${bare}`);
}

const tally: Record<string, number> = {};
for (const { reason, bare } of read()) tally[`${reason}, bare ${bare}`] = (tally[`${reason}, bare ${bare}`] ?? 0) + 1;
console.log(tally);
if (read().some(({ outcome, bare }) => outcome === 'passed' && bare !== 'passes')) process.exitCode = 1;
