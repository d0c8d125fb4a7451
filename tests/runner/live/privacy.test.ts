import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { withJournal } from '../../../runner/src/journal/journal.ts';
import { retract } from '../../../runner/src/publish/amend.ts';
import { openOutbox } from '../../../runner/src/publish/outbox.ts';
import { publish } from '../../../runner/src/publish/publish.ts';
import { type Workspace, workspaceAt } from '../../../runner/src/system/workspace.ts';
import { loadTask } from '../../../runner/src/tasks/load.ts';
import { everythingIn, RIGHT, WRONG } from '../../support/campaign.ts';
import { crawl } from '../../support/crawl.ts';
import { BASE_IMAGE, hasDocker } from '../../support/docker.ts';
import { operator, publishRuns, recordRuns } from '../../support/evidence.ts';
import { setUpLive } from '../../support/live.ts';
import { findMarkers } from '../../support/markers.ts';
import { fenced } from '../../support/model-server.ts';
import { sampleRun, sampleTask, sampleValidation } from '../../support/sample-runs.ts';
import { sumSource, sumTasks } from '../../support/sum-tasks.ts';

const DOCKER = ['--sandbox', 'docker', '--image', BASE_IMAGE];
const keyOf = (name: string) => `ghp_${name}`.padEnd(40, 'q7Zk2Wm9Rt5Yb');
/** The hidden inputs of the listed tasks that are sealed before and during serving. */
const SEALED = ['771100771100', '882200882200'];
const PROVIDER_ERROR = 'organisation-acme-is-overdue';

function listedTasks() {
  const files = sumTasks(3);
  for (const [index, input] of SEALED.entries()) {
    const path = `tasks/sum-${index}/task.toml`;
    files[path] +=
      `\n[[checks]]\nid = "marked"\ncovers = ["sum"]\ncall = "add(${input}, 1)"\nreturns = "${+input + 1}"`;
  }
  return files;
}

/** Records the operator's private, held-back, sealed and unpublished runs, and returns the markers in them. */
async function plant(workspace: Workspace, when: string) {
  const markers: string[] = [];
  const mark = (name: string) => markers[markers.push(`marker-${when}-${name}`) - 1] as string;
  const runOf = async (name: string, isPrivate = false, comment = '') => {
    const task = await sampleTask({ id: `${when}-${name}`, isPrivate, salt: mark(`${name}-salt`) });
    return sampleRun(`${when}-${name}`, { task, campaign: `${when}-${name}`, comment });
  };
  markers.push(keyOf(when));
  await recordRuns(workspace, [await runOf('counted-private', true, `# ${mark('private-source')}`)]);
  await recordRuns(workspace, [await runOf('counted-held', false, `# ${keyOf(when)} ${mark('held-source')}`)]);
  await publishRuns(workspace, [await runOf('sealed')], { seal: true });
  await recordRuns(workspace, [await runOf('private', true)]);
  const task = await sampleTask({ id: mark('task-name'), title: mark('title'), salt: mark('unpublished-salt') });
  await recordRuns(workspace, [await sampleRun(`${when}-unpublished`, { task, campaign: `${when}-unpublished` })]);
  await openOutbox(workspace).addValidation({ ...sampleValidation(task), task: mark('validation') });
  return markers;
}

describe.skipIf(!hasDocker)('what an anonymous visitor can reach', () => {
  test('holds no marker of a private, held-back, sealed or unpublished run, and no error of the provider', async () => {
    const { cwd, model, serve } = await setUpLive(() => RIGHT, listedTasks());
    const workspace = workspaceAt({}, cwd);
    const { task } = await loadTask(join(cwd, 'tasks/sum-0'));
    const open = (await loadTask(join(cwd, 'tasks/sum-2'))).task;
    await publishRuns(workspace, [await sampleRun('open', { task: open, campaign: 'open' })]);
    await publishRuns(workspace, [await sampleRun('earlier', { task, campaign: 'earlier' })], { seal: true });
    const before = await plant(workspace, 'before');
    const live = await serve(['--public', '--allowance', '9', ...DOCKER]);
    const visit = async (id: string) => live.finished((await live.start(id)).json.id);
    const expectNone = async (markers: string[]) => {
      const { report, find } = await crawl(live.url.origin, workspace);
      expect([find(markers), report.problems]).toEqual([[], []]);
      return { runs: report.runs, find };
    };

    await visit('sum-0');
    await visit('sum-1');
    // Nobody has sealed sum-1, and nobody has published its checks either.
    const first = await expectNone([...before, ...SEALED]);
    expect(first.runs).toEqual({ private: 1, 'held-back': 1, sealed: 4, published: 1 });

    // Publishing makes the earlier unpublished run public by the operator's choice, but for its sealed part.
    const during = await plant(workspace, 'during');
    const markers = [...before.filter((each) => !/task-name|title|validation/.test(each)), ...during, ...SEALED];
    await expectNone(markers);

    model.respond = () => fenced(sumSource(`return a + b  # ${keyOf('reply')}`));
    expect(await visit('sum-2')).toMatchObject({ outcome: 'passed', heldBack: true });
    model.respond = () => fenced(sumSource('return a + b  # marker-retracted'));
    const regretted = await visit('sum-2');
    expect((await expectNone(markers)).find(['marker-retracted'])).toHaveLength(1);
    await retract(workspace, [regretted.id], 'Regretted.', operator);
    const complaint = { error: { message: PROVIDER_ERROR } };
    model.respond = ({ isCorrection }) => (isCorrection ? { status: 500, body: complaint } : WRONG);
    await visit('sum-2');
    model.respond = () => ({ status: 401, body: complaint });
    await visit('sum-2');
    const last = await expectNone([...markers, keyOf('reply'), 'marker-retracted', PROVIDER_ERROR, model.url]);
    expect(last.runs).toMatchObject({ unpublished: 2, retracted: 1 });
    await live.stop();

    // With --live, the same holds without the token, also for the runs that visitors made.
    const own = await serve(['--live', ...DOCKER]);
    const all = [...markers, keyOf('reply'), PROVIDER_ERROR];
    await own.finished((await own.start('sum-2')).json.id);
    expect((await crawl(own.url.origin, workspace)).find(all)).toEqual([]);
    // The positive control: the token opens all but the published seals, and the same search finds those on disk.
    const isSealed = (marker: string) => SEALED.includes(marker) || /sealed-salt|before-unpublished-salt/.test(marker);
    expect((await crawl(own.url.href, workspace)).find(all)).toEqual(all.filter((each) => !isSealed(each)));
    expect(findMarkers([Buffer.from(everythingIn(workspace.state))], all)).toEqual(all);
  });

  test("leaves out the operator's live runs, and holds back a visitor's run that quotes an error", async () => {
    const { cwd, serve } = await setUpLive(() => ({ status: 400, body: { detail: PROVIDER_ERROR } }));
    const workspace = workspaceAt({}, cwd);
    const own = await serve(['--live', ...DOCKER]);
    const { id } = await own.finished((await own.start()).json.id);
    await own.stop();
    const live = await serve(['--public', '--unpublished', '--allowance', '9', ...DOCKER]);
    expect((await live.send(`api/live/runs/${id}`)).status).toBe(404);
    expect((await crawl(live.url.origin, workspace)).report.runs).toEqual({});

    // So an earlier release recorded the runs of visitors.
    await withJournal(workspace, ({ visits }) => {
      const visit = visits.find('run', id);
      if (visit) visits.add({ ...visit, key: 'another', visitor: 'someone' });
    });
    const { report, find } = await crawl(live.url.origin, workspace);
    expect([report.runs, find([PROVIDER_ERROR])]).toEqual([{ 'held-back': 1 }, []]);
    await publish(workspace, { signer: operator });
    expect((await crawl(live.url.origin, workspace)).find([PROVIDER_ERROR])).toEqual([PROVIDER_ERROR]);

    // A damaged record takes down only itself.
    const path = openOutbox(workspace).runs.pathOf((await live.finished((await live.start()).json.id)).id);
    const record = readFileSync(path, 'utf8');
    onTestFinished(() => writeFileSync(path, record));
    writeFileSync(path, record.replace('return a - b', 'return a / b'));
    expect((await crawl(live.url.origin, workspace)).report).toMatchObject({ problems: [], runs: { 'held-back': 1 } });
  });
});
