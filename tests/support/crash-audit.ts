import assert from 'node:assert/strict';
import type { CampaignResult } from '../../runner/src/campaign/result.ts';
import { openCatalog } from '../../runner/src/publish/catalog.ts';
import type { Workspace } from '../../runner/src/system/workspace.ts';
import { toPico } from '../../shared/derive/price.ts';
import { completion, fenced, type Heard } from './model-server.ts';
import { sumSource } from './sum-tasks.ts';

/** Fails first and passes on correction. Each reply names the request that it answers. */
export function numberedReply({ index, isCorrection }: Heard) {
  return {
    body: completion(fenced(sumSource(isCorrection ? 'return a + b' : 'return a * b')), { id: `reply-${index}` }),
  };
}

/** The calls whose reply a journal holds right now, read with SQL alone. */
export async function storedReplies(workspace: Workspace) {
  const { default: Database } = await import('libsql');
  const database = new Database(`${workspace.state}/journal.db`);
  database.exec('PRAGMA busy_timeout = 10000');
  const isEmpty = database.prepare("SELECT 1 FROM sqlite_master WHERE name = 'calls'").all().length === 0;
  const rows = isEmpty ? [] : database.prepare('SELECT delivery FROM calls').all();
  database.close();
  return JSON.stringify(rows).match(/reply-\d+/g) ?? [];
}

/** Asserts what has to hold after any number of crashes, from what the server heard and what the outbox holds. */
export async function auditCampaign(workspace: Workspace, result: CampaignResult, heard: Heard[], stored: string[]) {
  const catalog = await openCatalog(workspace);
  const runs = await Promise.all(catalog.runs.map((run) => catalog.readRun(run)));
  const attempts = runs.flatMap((run) => run.attempts);
  const calls = attempts.flatMap((attempt) => attempt.calls);
  const [plan, ...otherPlans] = catalog.plans;
  assert(plan && otherPlans.length === 0, 'there is one plan');

  assert.equal(new Set(heard.map(({ text }) => text)).size, heard.length, 'no request arrived twice');
  const ids = (all: { id: string }[]) => all.map(({ id }) => id).sort();
  assert.deepEqual(ids(runs), ids(plan.runs), 'every planned run is there once');
  assert.deepEqual(ids(result.runs), ids(plan.runs), 'resume prints every planned run');
  const requests = new Set(attempts.map(({ exchange }) => exchange?.request));
  assert(
    heard.every(({ text }) => requests.has(text)),
    'every request that arrived is recorded',
  );
  const checked = attempts.flatMap(
    ({ exchange, execution }) => (execution && exchange?.reply?.match(/reply-\d+/)) || [],
  );
  assert.deepEqual(
    stored.filter((reply) => !checked.includes(reply)),
    [],
    'every stored reply was checked',
  );

  const uncertain = attempts.filter(({ outcome }) => outcome === 'uncertain').flatMap((attempt) => attempt.calls);
  assert(
    uncertain.every((call) => call.chargedUsd === call.reservedUsd),
    'an uncertain call is charged in full',
  );
  const charged = calls.reduce((sum, call) => sum + toPico(call.chargedUsd ?? ''), 0n);
  const { used } = result;
  assert.equal(
    toPico(used?.reservedUsd ?? '') + toPico(used?.estimatedUsd ?? ''),
    charged,
    'the totals cover every call',
  );
  assert.equal(used?.calls, calls.length, 'every call is counted');
  assert(charged <= toPico(plan.caps.usd ?? ''), 'the cap on dollars held');
  assert(heard.length <= (plan.caps.calls ?? Number.POSITIVE_INFINITY), 'the cap on calls held');
  return { runs: runs.length, calls: calls.length, uncertain: uncertain.length, charged };
}
