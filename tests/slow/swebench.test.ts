import { expect, test } from 'vitest';
import { openCatalog } from '../../runner/src/publish/catalog.ts';
import { workspaceAt } from '../../runner/src/system/workspace.ts';
import { suiteFacts, suiteLists } from '../../shared/present/suite.ts';
import { startModelServer } from '../support/model-server.ts';
import { hasSuites } from '../support/suites.ts';
import { benchmark, importing, toJsonLines } from '../support/swebench.ts';

const { project, patches, instances } = benchmark();
const DOCKER = ['--sandbox', 'docker', '--json'];

const added = (path: string, mode: string, text: string) =>
  `diff --git a/${path} b/${path}\nnew file mode ${mode}\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+${text}\n\\ No newline at end of file\n`;
const VENV =
  added('env/pyvenv.cfg', '100644', 'home = /usr/bin') + added('env/bin/python', '120000', '/usr/bin/python');

async function recordOf(cwd: string, id: string) {
  const catalog = await openCatalog(workspaceAt({}, cwd));
  const { task, start, attempts } = await catalog.readRun(catalog.findRun(id));
  const { execution = null, proposal = null } = attempts[0] ?? {};
  return Object.fromEntries([
    ...suiteFacts(task, execution, proposal),
    ...(execution ? suiteLists(task, start, execution) : []),
  ]);
}

test.runIf(hasSuites)('each style of id is judged, audited, published and replayed', async () => {
  const all = Object.values(instances);
  const predictions = (['right', 'breaksLabel'] as const).flatMap((model) =>
    all.map(({ instance_id }) => ({ instance_id, model_name_or_path: model, model_patch: patches[model] })),
  );
  const { cwd, cli } = await importing(all, project.folder, {
    'preds.jsonl': toJsonLines(predictions),
    'published.json': JSON.stringify({ resolved: all.map(({ instance_id }) => instance_id) }),
  });
  const ran = await cli('run', 'tasks', '--answers', 'preds.jsonl', ...DOCKER);
  expect(ran.code, ran.stderr).toBe(0);
  const [right, wrong] = (await cli('report', '--against', 'published.json', '--json')).json().campaigns;
  expect(right.against).toMatchObject({ compared: 3, agreed: 3 });
  expect(wrong.against.differences).toMatchObject([
    { tests: ['tests/test_money.py::test_label[in euros]', 'tests/test_money.py::test_label[in more euros]'] },
    { task: 'acme__shop-bare', published: true, resolved: false, tests: ['shop/tests/test_first.py::test_label'] },
    { task: 'acme__shop-django', tests: ['money.tests.MoneyTests.test_label'] },
  ]);
  expect((await cli('report', 'breaksLabel', '--against', 'published.json')).stdout).toMatch(
    /acme__shop-bare +resolved +unresolved \(test failed\) +shop\/tests\/test_first.py::test_label/,
  );
  expect(
    await recordOf(
      cwd,
      right.tasks.find(({ task }: { task: string }) => task === instances.pytest.instance_id).runs[0],
    ),
  ).toMatchObject({
    'Dropped, as the reference does not produce or pass them either': ['[100%]'],
  });
  await cli('publish');
  expect((await cli('verify', 'evidence', '--json')).json().problems).toEqual([]);
  const first = ran.json().runs[0].bundle;
  const replayed = await cli('replay', `evidence/${first}`, '--repo', project.folder, ...DOCKER);
  expect(replayed.json().agrees, replayed.stderr).toBe(true);
});

test.runIf(hasSuites)("each way to have no verdict has its reason, and its place in the harness's report", async () => {
  const misfit = patches.right.replace(' def label(amount):', ' def label(total):');
  const given = {
    empty: '',
    null: null,
    foreign: patches.right.replace('-    return balance', '-    return total'),
    misfit,
    littered: patches.right + VENV,
    faulty: patches.right,
  };
  const all = [...Object.keys(given), 'absent'].map((instance_id) => ({
    ...instances.pytest,
    instance_id,
    ...(instance_id === 'faulty' && { patch: patches.idle }),
  }));
  const predictions = Object.fromEntries(Object.entries(given).map(([id, model_patch]) => [id, { model_patch }]));
  const { cwd, cli } = await importing(all, project.folder, { 'preds.json': JSON.stringify(predictions) });
  const { runs } = (await cli('run', 'tasks', '--answers', 'preds.json', ...DOCKER)).json();
  const byTask = Object.fromEntries(runs.map((run: { task: string }) => [run.task, run]));
  expect(
    Object.keys(byTask).map((task) => `${task}: ${byTask[task].outcome}, ${byTask[task].attempts[0].reason}`),
  ).toEqual([
    'empty: rejected, empty-patch',
    'null: rejected, empty-patch',
    'foreign: rejected, does-not-apply',
    'misfit: passed, all-passed',
    'littered: passed, all-passed',
    'faulty: error, reference-fails',
    'absent: rejected, no-prediction',
  ]);
  expect((await recordOf(cwd, byTask.misfit.id))['Applied loosely']).toMatch(/context/);
  expect((await recordOf(cwd, byTask.littered.id))['Applied loosely']).toMatch(/set aside: env$/);
  expect((await cli('report', '--format', 'swebench')).json()).toMatchObject({
    ...{ total_instances: 7, submitted_instances: 6, resolved_ids: ['littered', 'misfit'], unresolved_ids: [] },
    ...{ empty_patch_ids: ['empty', 'null'], error_ids: ['faulty', 'foreign'], incomplete_ids: ['absent'] },
  });
  expect((await cli('report')).stdout).toContain('Without them it solved 2 of 6.');
  await cli('publish');
  expect((await cli('verify', 'evidence', '--json')).json().problems).toEqual([]);

  const server = await startModelServer(() => ({ status: 500, body: {} }));
  await cli('run', 'tasks/faulty', '--model', 'test-model', '--base-url', server.url, ...DOCKER);
  await server.close();
  expect(server.heard).toEqual([]);
});

test.runIf(hasSuites)('--whole-suite finds what a resolved patch breaks, and changes no verdict', async () => {
  const { instance_id } = instances.pytest;
  const predictions = (['right', 'breaksDouble'] as const).map((model) => ({
    instance_id,
    model_name_or_path: model,
    model_patch: patches[model],
  }));
  const { cwd, cli } = await importing([instances.pytest], project.folder, {
    'preds.json': JSON.stringify(predictions),
  });
  await cli('run', 'tasks', '--answers', 'preds.json', '--whole-suite', ...DOCKER);
  const [right, wrong] = (await cli('report', '--json')).json().campaigns;
  expect(right.wholeSuite).toEqual({ passes: 1, covered: 4, files: 4, breaking: [] });
  expect([wrong.solved.count, wrong.wholeSuite.breaking[0].tests]).toEqual([1, ['tests/test_double.py::test_double']]);
  expect((await recordOf(cwd, wrong.tasks[0].runs[0]))['Whole suite']).toMatch(
    /^4 of 4 test files ran.* 300 s.* broke 1\.$/,
  );
  await cli('publish');
  expect((await cli('verify', 'evidence', '--json')).json().problems).toEqual([]);
});
