import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { REPOSITORY } from '../support/cli.ts';
import { repositoryOf } from '../support/repository.ts';

const isMissing = spawnSync('actionlint', ['-version']).status !== 0;
if (isMissing) console.warn('Skipping actionlint, which is not on the PATH.');

const read = (path: string): string => readFileSync(join(REPOSITORY, path), 'utf8');

/** actionlint reads the steps of workflows only, so the action's steps are given to it as one. */
function toWorkflow(action: string): string {
  const { inputs, outputs, runs } = parse(action);
  const declared = Object.fromEntries(Object.keys(inputs).map((name) => [name, { type: 'string' }]));
  const values = Object.fromEntries(Object.keys(outputs).map((name) => [name, outputs[name].value]));
  const gate = { 'runs-on': 'ubuntu-latest', outputs: values, steps: runs.steps };
  return stringify({ on: { workflow_call: { inputs: declared } }, jobs: { gate } });
}

function lint(action: string): string {
  const examples = [...read('docs/action.md').matchAll(/```yaml\n(.*?)```/gs)].map(([, text = ''], index) => [
    `.github/workflows/example-${index}.yml`,
    text.replace('OWNER/patchdesk@COMMIT', './'),
  ]);
  expect(examples).not.toEqual([]);
  const steps = { '.github/workflows/steps.yml': toWorkflow(action) };
  const { folder } = repositoryOf({ 'action.yml': action, ...steps, ...Object.fromEntries(examples) });
  cpSync(join(REPOSITORY, '.github'), join(folder, '.github'), { recursive: true });
  const { stdout, stderr } = spawnSync('actionlint', { cwd: folder, encoding: 'utf8' });
  return stdout + stderr;
}

test.skipIf(isMissing)("actionlint passes the workflows, the action's steps and the guide's examples", () => {
  expect(lint(read('action.yml'))).toBe('');
  expect(lint(read('action.yml').replace('inputs.label', 'inputs.lable'))).toContain('"lable" is not defined');
});
