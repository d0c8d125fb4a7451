import { expect, test } from 'vitest';
import { useCampaigns } from '../support/campaign.ts';
import { patchdesk, startPatchdesk } from '../support/cli.ts';
import { auditCampaign, numberedReply, storedReplies } from '../support/crash-audit.ts';

const setUp = useCampaigns();
const KILLER = new URL('../support/kill-at-step.mjs', import.meta.url).href;

const runOn = (url: string) => [
  ...['run', 'tasks', '--model', 'm', '--base-url', url, '--sandbox', 'wasm', '--jobs', '1', '--parallel', '1'],
  ...['--price', '1,2', '--allow-paid', '--max-usd', '1', '--max-calls', '2', '--json'],
];

/** Kills a run with one correction at a step, resumes it, and gives its outcome. */
async function killAndResume(killAt: string) {
  const { folder: cwd, workspace, server, resume } = await setUp(numberedReply);
  const { code } = await patchdesk(runOn(server.url), {
    cwd,
    env: { NODE_OPTIONS: `--import ${KILLER}`, KILL_AT: killAt },
  });
  if (code === 0) return 'survived';
  const stored = await storedReplies(workspace);
  const result = await resume().catch((error) => {
    expect([error.message, server.heard]).toEqual([expect.stringContaining('no campaign'), []]);
  });
  if (!result) return 'never began';
  await auditCampaign(workspace, result, server.heard, stored);
  return `${result.runs[0]?.attempts.map(({ outcome }) => outcome)} from ${server.heard.length} heard`;
}

test('SIGKILL at every step of the journal doubles no request and loses no reply', async () => {
  const endings: string[] = [];
  // Just before a commit, all that the step before it set off has happened, and none of it is recorded.
  while (endings.at(-1) !== 'survived') endings.push(await killAndResume(`before:${endings.length + 1}`));
  const repaired = 'failed,passed from 2 heard';
  expect(endings.filter((ending) => ending !== repaired)).toEqual([
    ...['never began', 'never began'],
    ...['uncertain from 1 heard', 'failed,uncertain from 2 heard', 'survived'],
  ]);
  expect(endings.length).toBeGreaterThanOrEqual(16);

  const reservation = endings.indexOf('uncertain from 1 heard');
  expect(await killAndResume(`after:${reservation}`)).toBe('uncertain from 0 heard');
}, 600_000);

test.skipIf(process.platform === 'win32')('Ctrl-C stores the reply on its way, and prints the campaign', async () => {
  const { folder: cwd, server, resume } = await setUp(numberedReply);
  const { child, output, ended } = startPatchdesk(runOn(server.url), { cwd });
  server.respond = async (heard) => {
    if (heard.index > 0) return numberedReply(heard);
    child.kill('SIGINT');
    await expect.poll(() => output.stderr, { timeout: 60_000 }).toContain('Stopping once');
    return numberedReply(heard);
  };
  const { code, json } = await ended;
  expect([code, json().runs[0].outcome, json().stopped.reason]).toEqual([3, 'not-run', 'interrupted']);
  expect([(await resume()).runs[0]?.outcome, server.heard.length]).toEqual(['passed', 2]);
});

test.skipIf(process.platform === 'win32')('a second Ctrl-C gives up a call, and it is not sent again', async () => {
  const { folder: cwd, server, resume } = await setUp(numberedReply);
  const { child, ended } = startPatchdesk(runOn(server.url), { cwd });
  server.respond = () => () => {
    const presses = setInterval(() => child.kill('SIGINT'), 400);
    child.on('exit', () => clearInterval(presses));
  };
  expect((await ended).code).toBe(3);
  expect([(await resume()).runs, server.heard.length]).toMatchObject([[{ reason: 'interrupted' }], 1]);
});
