import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { parse } from 'yaml';
import { REPOSITORY, scratch } from './cli.ts';
import { SUITE_ENV } from './shop.ts';

type Texts = Record<string, string>;

interface Step {
  id?: string;
  if?: string;
  run?: string;
  uses?: string;
  env?: Texts;
  with?: Texts;
}

interface Action {
  inputs: Record<string, { default?: string }>;
  outputs: Record<string, { value: string }>;
  runs: { steps: Step[] };
}

export interface Job {
  workspace: string;
  name: string;
  sha: string;
  payload: object;
  inputs?: Texts;
  env?: Texts;
}

const ACTION: Action = parse(readFileSync(join(REPOSITORY, 'action.yml'), 'utf8'));

const mapTexts = (texts: Texts, change: (value: string) => string): Texts =>
  Object.fromEntries(Object.entries(texts).map(([name, value]) => [name, change(String(value))]));

/**
 * Runs the steps of action.yml as GitHub's runner does. The two actions that it calls are played, and the tests' own
 * build stands for its build step. `path` is the PATH that the job's next step would have.
 */
export async function runAction({ workspace, name, sha, payload, inputs = {}, env = {} }: Job) {
  const temp = scratch({ 'event.json': JSON.stringify(payload), summary: '' });
  const context: Texts = { 'github.token': '' };
  const expand = (value: string): string =>
    value.replace(/\$\{\{ (?:!cancelled\(\) && )?([\w.-]+) \}\}/g, (_, key) => context[key] ?? '');
  for (const key of Object.keys(inputs)) if (!ACTION.inputs[key]) throw new Error(`action.yml has no input ${key}`);
  for (const [key, input] of Object.entries(ACTION.inputs)) {
    context[`inputs.${key}`] = inputs[key] ?? expand(input.default ?? '');
  }
  const job = {
    ...process.env,
    ...SUITE_ENV,
    CI: 'true',
    RUNNER_TEMP: temp,
    GITHUB_ACTION_PATH: REPOSITORY,
    GITHUB_ACTOR: 'tester',
    GITHUB_WORKSPACE: workspace,
    GITHUB_SHA: sha,
    GITHUB_EVENT_NAME: name,
    GITHUB_EVENT_PATH: join(temp, 'event.json'),
    GITHUB_STEP_SUMMARY: join(temp, 'summary'),
    GITHUB_REPOSITORY: 'example/shop',
    GITHUB_API_URL: '',
    ...env,
  };
  let added: string[] = [];
  const addToPath = (folder: string): void => {
    added = [folder, ...added.filter((each) => each !== folder)];
  };
  const path = (): string => [...added, job.PATH].join(':');
  const result = { code: 0, log: '', used: [] as string[], uploads: [] as Texts[] };

  for (const step of ACTION.runs.steps.filter(({ id }) => id !== 'build')) {
    if ((result.code !== 0 && !step.if?.includes('!cancelled()')) || expand(step.if ?? 'true') === '') continue;
    if (step.uses) result.used.push(step.uses.replace(/@.*/, ''));
    if (step.uses?.startsWith('actions/setup-node@')) addToPath(dirname(process.execPath));
    if (step.uses?.startsWith('actions/upload-artifact@')) result.uploads.push(mapTexts(step.with ?? {}, expand));
    if (!step.run) continue;
    const files = scratch({ output: '', path: '' });
    const own = { PATH: path(), GITHUB_OUTPUT: join(files, 'output'), GITHUB_PATH: join(files, 'path') };
    const child = spawn('bash', ['--noprofile', '--norc', '-eo', 'pipefail', '-c', expand(step.run)], {
      cwd: workspace,
      env: { ...job, ...own, ...mapTexts(step.env ?? {}, expand) },
    });
    const [out, errors, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    Object.assign(result, { code, log: result.log + errors + out });
    for (const [, key, value = ''] of readFileSync(own.GITHUB_OUTPUT, 'utf8').matchAll(/^([\w-]+)=(.*)/gm)) {
      context[`steps.${step.id}.outputs.${key}`] = value;
    }
    for (const folder of readFileSync(own.GITHUB_PATH, 'utf8').split('\n').filter(Boolean)) addToPath(folder);
  }
  const outputs = Object.fromEntries(Object.entries(ACTION.outputs).map(([key, { value }]) => [key, expand(value)]));
  return { ...result, outputs, path: path(), summary: readFileSync(job.GITHUB_STEP_SUMMARY, 'utf8') };
}
