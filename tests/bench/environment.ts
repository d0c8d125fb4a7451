// What a container adds to one run of a suite: tsx tests/bench/environment.ts REPOSITORY IMAGE
// The start is the parent of the repository's HEAD, and the tree under test is HEAD.
import { openSandbox } from '../../runner/src/sandbox/open.ts';
import { gitText } from '../../runner/src/system/git.ts';
import { Repository } from '../../runner/src/system/repository.ts';
import { runIn } from '../support/environments.ts';
import { figuresTable, median, rounded } from './figure.ts';

const RUNS = 7;

const [folder, image] = process.argv.slice(2);
if (!folder || !image) throw new Error('Give a repository and an image.');
const repository = await Repository.open(folder);
const snapshot = async (ref: string) => repository.snapshot(await gitText(folder, ['rev-parse', `${ref}^{tree}`]));
const [request, tree] = [{ spec: { image }, start: await snapshot('HEAD~') }, await snapshot('HEAD')];

const seconds: number[] = [];
for (let run = 0; run <= RUNS; run++) {
  const startedAt = performance.now();
  const sandbox = await openSandbox({ sandbox: 'docker' });
  const { end } = await runIn(sandbox, request, 'true', { tree }).finally(() => sandbox.close());
  if (end.kind !== 'exited') throw new Error(JSON.stringify(end));
  seconds.push((performance.now() - startedAt) / 1000);
}
const [first = 0, ...later] = seconds;
console.log(
  figuresTable([
    { measure: `First empty run on ${tree.entries.length} files, with any image build`, value: `${rounded(first)} s` },
    { measure: `Later empty runs, median of ${RUNS}`, value: `${rounded(median(later))} s` },
  ]),
);
