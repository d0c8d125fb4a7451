import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { patchdesk, scratch, startPatchdesk } from '../../support/cli.ts';
import { BASE_IMAGE, hasDocker } from '../../support/docker.ts';
import { startModelServer } from '../../support/model-server.ts';
import { startNebiusServer } from '../../support/nebius-server.ts';
import { answersFile, sumTasks } from '../../support/sum-tasks.ts';

const ON_NEBIUS = ['--sandbox', 'nebius', '--image', BASE_IMAGE, '--allow-paid', '--json'];
const ANSWER = 'return b + a';

const server = await startNebiusServer();
afterAll(() => server.close());

test('a key without access is found out before a model is paid', async () => {
  const model = await startModelServer(() => 'unused');
  server.hasAccess = false;
  onTestFinished(() => {
    server.hasAccess = true;
    return model.close();
  });
  const paid = ['--model', 'test-model', '--base-url', model.url, '--price', '1,2', '--max-usd', '1'];
  const invocation = { cwd: scratch(sumTasks(1)), env: server.env };
  const { code, stdout, stderr } = await patchdesk(['run', 'tasks', ...paid, ...ON_NEBIUS], invocation);
  expect([code, stdout + stderr]).toEqual([3, expect.stringContaining('This key may not spawn sandboxes')]);
  expect(model.heard).toEqual([]);
});

describe.skipIf(!hasDocker)('a campaign that is killed', () => {
  /** Of the jobs that hold the answer, the one that checks it. The others only read its syntax. */
  const isCheckingAnswer = ({ stdin }: (typeof server.spawns)[number]) =>
    JSON.parse(atob(stdin?.value ?? '')).files['sums.py']?.includes(ANSWER);

  test.each([
    ['while it polls reads the journaled operation', 'GET /operations', { outcome: 'passed' }],
    ['before the reply to a spawn is inconclusive', 'POST /instances', { reason: 'spawn-uncertain' }],
  ])('%s, and spawns nothing twice', async (_, fatalRoute, attempt) => {
    const cwd = scratch({ ...sumTasks(1), 'answers.jsonl': answersFile([{ task: 0, body: ANSWER }]) });
    const invocation = { cwd, env: server.env };
    server.spawns.length = 0;
    const { child, ended } = startPatchdesk(['run', 'tasks', '--answers', 'answers.jsonl', ...ON_NEBIUS], invocation);
    server.interfere = async (route, serve) => {
      const answer = await serve();
      if (child.killed || !route.startsWith(fatalRoute) || !server.spawns.some(isCheckingAnswer)) return answer;
      child.kill('SIGKILL');
      return 'drop';
    };
    expect((await ended).code).toBeNull();

    const resumed = await patchdesk(['resume', '--allow-paid', '--json'], invocation);
    expect(resumed.json().runs, resumed.stderr).toMatchObject([{ attempts: [attempt] }]);
    expect(server.spawns.filter(isCheckingAnswer)).toHaveLength(1);
  });
});
