import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { patchdesk } from '../../support/cli.ts';
import { writeFiles } from '../../support/forge.ts';
import { completion, fenced, type Heard, type Response, startModelServer } from '../../support/model-server.ts';
import {
  DOUBLE,
  DOUBLE_BREAKING,
  DOUBLE_FIXED,
  EDITED_AGAIN,
  MARKUP,
  MARKUP_REPLY,
  shippedReply,
  TASKS,
} from './tasks.ts';

export const MODEL = 'loopback-model';
export const DEMONSTRATIONS = ['cursor-pagination', 'invoice-conversion', 'token-refresh'];

const SANDBOX = ['--sandbox', 'wasm', '--jobs', '1'];

/** Runs the built command in one workspace under one signing key, and throws if it refuses. */
export function commandsIn(cwd: string, seed: string) {
  return async (...args: string[]) => {
    const result = await patchdesk(args, { cwd, env: { PATCHDESK_SIGNING_KEY: seed } });
    if (result.code !== 0) throw new Error(`patchdesk ${args.join(' ')} ended with ${result.code}:\n${result.stderr}`);
    return result;
  };
}

/** A model that corrects one task, fails one, is cut off on one and asks about one. */
function respond({ text, isCorrection }: Heard): Response {
  if (text.includes('def total_paid')) return 'CLARIFY: Is the amount in cents or in euros?';
  if (text.includes('order export stops')) {
    const repair = isCorrection ? 'reference' : 'near-miss/stops-at-blank-page';
    return `Follows the cursor until the last page.\n\n${shippedReply('cursor-pagination', repair)}`;
  }
  if (text.includes('urllib')) return shippedReply('link-header-pagination', 'near-miss/takes-the-first-link');
  return { body: completion('Let me think about', { finish: 'length' }) };
}

async function runModel(run: ReturnType<typeof commandsIn>): Promise<void> {
  const server = await startModelServer(respond);
  const tasks = ['cursor-pagination', 'link-header-pagination', 'token-refresh'];
  const model = ['--model', MODEL, '--base-url', server.url, ...SANDBOX];
  try {
    await run('run', ...tasks, ...model, '--approach', 'single');
    await run('run', ...tasks, 'payment-total-unit-missing', ...model, '--approach', 'correct');
    const samples: Response[] = ['I would rather not.', fenced(DOUBLE_FIXED), (response) => response.destroy()];
    server.respond = () => samples.shift() ?? '';
    await run('run', 'tasks/sampled', ...model, '--approach', 'sample', '--parallel', '1');
  } finally {
    await server.close();
  }
}

/** Publishes evidence with the real runner: every origin but `replay`, every state of a run, and awkward content. */
export async function publishEvidence(folder: string, seed: string): Promise<void> {
  const run = commandsIn(folder, seed);
  const answer = async (origin: string, answers: { task: string; [field: string]: unknown }[]) => {
    writeFileSync(join(folder, 'answers.jsonl'), answers.map((each) => JSON.stringify(each)).join('\n'));
    const tasks = [...new Set(answers.map(({ task }) => `tasks/${task}`))];
    return (await run('run', ...tasks, '--answers', 'answers.jsonl', '--origin', origin, ...SANDBOX, '--json')).json();
  };
  writeFiles(folder, Object.entries(TASKS));

  await answer('scripted', [{ task: 'sealed', replies: [fenced(DOUBLE), fenced(DOUBLE_FIXED)] }]);
  await run('publish', '--seal');
  await run('replay', 'evidence', '--save', '--yes', ...SANDBOX);

  const { runs } = await answer('scripted', [
    { task: 'retracted', source: DOUBLE },
    { task: 'regression', replies: [fenced(DOUBLE_BREAKING), 'There is no code in this reply.'] },
    { task: 'edited', source: DOUBLE },
    { task: 'secret', source: DOUBLE },
    { task: 'values', source: `${TASKS['tasks/values/start/code_under_test.py']}# ${'long '.repeat(2000)}\n` },
    { task: 'markup', reply: MARKUP_REPLY, model: MARKUP },
  ]);
  writeFiles(folder, Object.entries(EDITED_AGAIN));
  await answer('imported', [{ task: 'edited', source: DOUBLE_FIXED, model: 'recorded-model' }]);
  await run('run', ...DEMONSTRATIONS, '--baseline', 'reference', ...SANDBOX);
  await runModel(run);
  await run('validate', 'cursor-pagination', '--save', '--no-mutate', ...SANDBOX);
  await run('publish');
  await run('retract', runs[0].id, '--reason', 'The reply quotes a customer.');
}
