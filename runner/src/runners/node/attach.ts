import { hash, randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { Selection } from '../../../../shared/formats/suite.ts';
import { textIn } from '../../environments/dependencies.ts';
import { installedPath } from '../../system/installation.ts';
import type { Snapshot } from '../../system/repository.ts';
import { ChannelReader } from '../channel.ts';
import { hasLaterSteps } from '../manifests.ts';
import type { Attachment, CoverageAttachment, CoverageJob, RunnerJob } from '../runner.ts';
import { readCoverage } from './coverage.ts';
import { COVERAGE_FILE, keepingPreload, PRELOAD_OPTION, type Settings, SHARED } from './preload/protocol.ts';

const UNHEARD =
  'None of Vitest, Jest, Mocha, AVA and node:test reported. If the log shows that an earlier step failed, mend that. ' +
  'Our reporter needs NODE_OPTIONS and PATCHDESK_CHANNEL to reach the runner. ' +
  'For any other runner, have it write JUnit XML, and name that file with `junit` or --junit-from.';

const shared = `process[Symbol.for('${SHARED}')]`;

/** The runners take reporters and setup files by path. These hand over to the preload, which is in their process. */
const STUBS = {
  'jest-reporter.cjs': `module.exports = ${shared}.Reporter;`,
  'vitest-reporter.mjs': `export default ${shared}.Reporter;`,
  'jest-control.cjs': `${shared}?.addControl(globalThis);`,
};

let preload: string | undefined;

function preloadSource(): string {
  preload ??= readFileSync(installedPath('dist', 'node-reporter.cjs'), 'utf8');
  return preload;
}

export function version(): string {
  return hash('sha256', JSON.stringify([preloadSource(), STUBS]));
}

export async function attach(job: RunnerJob): Promise<Attachment> {
  return withPreload(job);
}

export async function cover(job: CoverageJob): Promise<CoverageAttachment> {
  const notes = `${folderOf(job)}/${COVERAGE_FILE}`;
  return {
    ...(await withPreload(job, job.sources)),
    collect: [notes],
    readCoverage: ({ files }) => readCoverage(job, files.get(notes)),
  };
}

/** Below node_modules, no runner transforms our files or counts them in its coverage. */
function folderOf({ place }: RunnerJob): string {
  return `${place.scratch}/node_modules/patchdesk-reporter`;
}

async function withPreload(job: RunnerJob, sources?: string[]): Promise<Attachment> {
  const { command, tree, place, selection = {}, watched = [], results } = job;
  const mark = randomBytes(8).toString('hex');
  const folder = folderOf(job);
  const settings: Settings = {
    mark,
    root: place.root,
    watched,
    selection,
    named: filesNamed(selection, tree),
    sources,
    hasLaterSteps: hasLaterSteps(command, (await textIn(tree, 'package.json')) ?? ''),
  };
  const files = { ...STUBS, 'preload.cjs': preloadSource(), 'settings.json': JSON.stringify(settings) };
  const reader = new ChannelReader(mark, results, UNHEARD, job.onProgress);
  return {
    command: `export NODE_OPTIONS="$${PRELOAD_OPTION}\${NODE_OPTIONS:+ $NODE_OPTIONS}"\n${keepingPreload(command)}`,
    files: Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text])),
    env: { [PRELOAD_OPTION]: `--require ${JSON.stringify(`${folder}/preload.cjs`)}` },
    onChannel: (bytes) => reader.take(bytes),
    read(ran) {
      const heard = reader.read(ran);
      // AVA before version 4 takes no control test, and neither do tests that run in a browser.
      return { ...heard, control: heard.control === 'missing' ? null : heard.control };
    },
  };
}

/** The files that `containing` can match, where each of its texts holds a part of a path. */
function filesNamed({ containing }: Selection, { entries }: Snapshot): string[] | undefined {
  const found = containing?.map((text) => {
    const [part = ''] = text.split('::');
    return /\/|\.[cm]?[jt]sx?$/.test(part) ? entries.map(({ path }) => path).filter((path) => path.includes(part)) : [];
  });
  return found?.every((paths) => paths.length > 0) ? found.flat() : undefined;
}
