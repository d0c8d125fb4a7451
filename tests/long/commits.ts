// Gates each of a clone's last commits, and runs the bare test command on it in the same image.
// Usage: tsx tests/long/commits.ts CLONE RESULTS.jsonl [COUNT]. It goes on from the results that the file has.
import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { gate } from '../../runner/src/gate/gate.ts';
import { passesBare } from './bare.ts';

const [clone, file, count = '30'] = process.argv.slice(2);
const git = (...args: string[]) => execFileSync('git', args, { cwd: clone, maxBuffer: 1 << 30 });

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
  const isComparable = change && reason !== 'dependencies-changed';
  const bare = isComparable ? (passesBare(clone, git('archive', commit), change) ? 'passes' : 'fails') : 'not run';
  const stoppedBy =
    change?.dependencies?.files ?? change?.checks.filter(({ status }) => status !== 'passed').slice(0, 10);
  appendFileSync(file, `${JSON.stringify({ commit, outcome, reason, bare, stoppedBy })}\n`);
  console.log(commit.slice(0, 8), outcome, reason, `bare: ${bare}`);
}

const tally: Record<string, number> = {};
for (const { reason, bare } of read()) tally[`${reason}, bare ${bare}`] = (tally[`${reason}, bare ${bare}`] ?? 0) + 1;
console.log(tally);
if (read().some(({ outcome, bare }) => outcome === 'passed' && bare !== 'passes')) process.exitCode = 1;
