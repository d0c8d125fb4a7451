// Feeds the real mini-swe-agent the published replies of three SWE-bench runs, and compares what it leaves with their
// published patches and verdicts. Usage: npx tsx tests/long/agent-swebench.ts SYMPY_CLONE IMAGE [BASE]
// IMAGE has Python 3.9, pytest 7.4.4, mpmath 1.3.0 and py. BASE is where the agent is installed (see --agent-base).
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { stringify } from 'smol-toml';
import { openCatalog } from '../../runner/src/publish/catalog.ts';
import { Repository } from '../../runner/src/system/repository.ts';
import { workspaceAt } from '../../runner/src/system/workspace.ts';
import { patchdesk, scratch } from '../support/cli.ts';
import { completion, startModelServer } from '../support/model-server.ts';

const [clone, image, base] = process.argv.slice(2);
assert(clone && image && process.env.PATCHDESK_DATA, 'Give SYMPY_CLONE and IMAGE, and set PATCHDESK_DATA.');
const data = join(process.env.PATCHDESK_DATA, 'swebench');
const read = (path: string) => readFileSync(join(data, path), 'utf8');
const linesOf = (path: string) =>
  read(path)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const [predictions, resolved] = [JSON.parse(read('preds.json')), JSON.parse(read('resolved.json'))];
const repository = await Repository.open(clone);

for (const file of readdirSync(join(data, 'trajectories'))) {
  const id = basename(file, '.jsonl');
  const instance = linesOf('instances.jsonl').find(({ instance_id }) => instance_id === id);
  const tests = instance.test_patch.match(/(?<=^\+\+\+ b\/).*/gm).join(' ');
  const cwd = scratch({
    [`${id}/tests.patch`]: instance.test_patch,
    [`${id}/reference.patch`]: instance.patch,
    [`${id}/task.toml`]: stringify({
      ...{ format: 2, title: id, request: instance.problem_statement },
      project: { repository: resolve(clone), commit: instance.base_commit },
      suite: { command: `python -m pytest ${tests}` },
      environment: { image },
    }),
  });
  const replies = linesOf(`trajectories/${file}`);
  const server = await startModelServer(({ index }) => ({
    // Version 1 wrote these replies, and fenced its commands by another name.
    body: completion(replies[index].content.replace(/```bash(?=\s*\n)/g, '```mswea_bash_command'), {
      usage: replies[index].usage,
    }),
  }));
  const agent = ['--agent', 'mini-swe-agent-text', ...(base ? ['--agent-base', base] : []), '--approach', 'single'];
  const model = ['--model', 'test-model', '--base-url', server.url, '--max-output-tokens', '65536'];
  const ran = await patchdesk(['run', id, ...agent, ...model, '--sandbox', 'docker'], { cwd });
  await server.close();
  assert.equal(ran.code, 0, ran.stdout + ran.stderr);

  const catalog = await openCatalog(workspaceAt({}, cwd));
  const { outcome, attempts } = await catalog.readRun(catalog.findRun(catalog.runs[0]?.summary.id ?? ''));
  const start = await repository.treeOf(instance.base_commit);
  const [left, published] = await Promise.all(
    [attempts[0]?.proposal?.change?.patch, predictions[id].model_patch].map((patch) => repository.apply(start, patch)),
  );
  assert.equal(await repository.diff(published as string, left as string), '', 'it leaves the published patch');
  assert.equal(outcome, resolved[id] ? 'passed' : 'failed', 'it gets the published verdict');
  assert.deepEqual([attempts[0]?.agent?.end, server.heard.length], ['agent-finished', replies.length]);
  await patchdesk(['publish'], { cwd });
  assert.deepEqual((await patchdesk(['verify', 'evidence', '--json'], { cwd })).json().problems, []);
  console.log(`${id}: ${replies.length} calls, the published patch, ${outcome} as published.`);
}
