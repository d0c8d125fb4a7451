// Kills the runner with SIGKILL at random moments of paid campaigns, resumes each to its end, and audits it.
// The seed fixes each campaign's cap and each delay. Where a delay falls in the runner's work is up to the machine.
// Usage: tsx tests/long/crash.ts [KILLS [SEED]]
import assert from 'node:assert/strict';
import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { workspaceAt } from '../../runner/src/system/workspace.ts';
import { scratch, startPatchdesk } from '../support/cli.ts';
import { auditCampaign, numberedReply, storedReplies } from '../support/crash-audit.ts';
import { startModelServer } from '../support/model-server.ts';
import { sumTasks } from '../support/sum-tasks.ts';

const [wanted = 200, seed = 1] = process.argv.slice(2).map(Number);
assert(Number.isInteger(wanted) && Number.isInteger(seed), 'KILLS and SEED are whole numbers.');

/** Every resume reads every task, so several small campaigns cost less than a large one, and have more ends. */
const TASKS = 30;
/** Most of a short life is start-up, where little can go wrong. The other kills count from its first request. */
const EARLY_SHARE = 0.15;
const LONGEST_REPLY_MS = 60;

const random = (...names: unknown[]) => hash('sha256', `${seed} ${names}`, 'buffer').readUInt32BE() / 2 ** 32;
const totals = { kills: 0, earlyKills: 0, campaigns: 0, capped: 0, runs: 0, heard: 0, stored: 0, uncertain: 0 };
/** From a process's start to its first request. Delays scale with it, so that a slow machine is hit alike. */
let startMs = 1000;
let lives = 0;
let onRequest = (): void => {};

/** Runs one command, and kills it unless it ends first. */
async function liveOnce(args: string[], cwd: string, isResume: boolean) {
  const life = lives++;
  const isEarly = random('early', life) < EARLY_SHARE;
  const { child, ended } = startPatchdesk([...args, '--json'], { cwd });
  const bornAt = performance.now();
  let timer: NodeJS.Timeout | undefined;
  const aim = (withinMs: number): void => {
    if (totals.kills < wanted) timer ??= setTimeout(() => child.kill('SIGKILL'), random('delay', life) * withinMs);
  };
  if (isEarly) aim(startMs);
  onRequest = () => {
    onRequest = () => {};
    if (isResume) startMs = performance.now() - bornAt;
    aim(startMs / 4);
  };
  const ending = await ended;
  clearTimeout(timer);
  if (ending.code !== null) return ending;
  totals.kills++;
  totals.earlyKills += Number(isEarly);
  return null;
}

async function crashOneCampaign(number: number): Promise<void> {
  const cwd = scratch(sumTasks(TASKS));
  const workspace = workspaceAt({}, cwd);
  const server = await startModelServer((heard) => {
    onRequest();
    return sleep(random('reply', number, heard.index) * LONGEST_REPLY_MS, numberedReply(heard));
  });
  // An uncertain call stays charged at nearly a cent, so the lower of these caps are reached.
  const cap = (0.03 + 0.15 * random('cap', number)).toFixed(3);
  const run = [
    ...['run', 'tasks', '--model', 'm', '--base-url', server.url, '--sandbox', 'wasm', '--jobs', '1'],
    ...['--parallel', '3', '--price', '1,2', '--allow-paid', '--max-usd', cap],
  ];
  const stored = new Set<string>();
  let resume = ['resume'];
  for (let args = run; ; ) {
    const ending = await liveOnce(args, cwd, args !== run);
    args = resume;
    if (existsSync(workspace.state)) for (const reply of await storedReplies(workspace)) stored.add(reply);
    if (!ending) continue;
    const result = ending.json();
    if (result.error) {
      assert.match(result.error, /has no campaign/);
      assert.equal(server.heard.length, 0, 'no request leaves before its campaign is recorded');
      args = run;
    } else if (result.finished) {
      const { runs, uncertain } = await auditCampaign(workspace, result, server.heard, [...stored]);
      assert.equal(runs, TASKS);
      totals.campaigns++;
      totals.capped += Number(result.closed);
      totals.runs += runs;
      totals.heard += server.heard.length;
      totals.stored += stored.size;
      totals.uncertain += uncertain;
      return server.close();
    } else {
      assert.equal(result.stopped.reason, 'cap-usd');
      args = resume = ['resume', '--close'];
    }
  }
}

while (totals.kills < wanted) {
  await crashOneCampaign(totals.campaigns);
  console.log(JSON.stringify(totals));
}
console.log(`Seed ${seed}: no request arrived twice, no stored reply was lost, every run is there, every cap held.`);
