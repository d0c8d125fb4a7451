import { isUtf8 } from 'node:buffer';
import type { Files } from '../../../../shared/formats/common.ts';
import type { Proposal } from '../../../../shared/formats/run.ts';
import type { EnvironmentSpec } from '../../../../shared/formats/suite.ts';
import type { Task } from '../../../../shared/formats/task.ts';
import { excerpt, toPlainText } from '../../../../shared/text.ts';
import { checkerOf } from '../../checking/suite/task.ts';
import type { StoredSession } from '../../journal/agents.ts';
import type { Leavings } from '../../sandbox/agent/leavings.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { inPool } from '../../system/concurrency.ts';
import { Repository, type Snapshot, type TreeEntry } from '../../system/repository.ts';

type Left = Required<Pick<StoredSession, 'left' | 'setAside'>>;
type Changes = Extract<Leavings, { written: unknown }>;

/** A task's project as an agent gets it: no hidden test, no reference, and no history. */
export interface AgentProject {
  spec: EnvironmentSpec;
  start: Snapshot;
  /** The tree that an agent begins on: the starting one, or that of the proposal which it corrects. */
  treeFor(corrected: Proposal | null): Promise<Snapshot>;
  read(tree: Snapshot, leavings: Leavings, corrected: Proposal | null): Promise<Left>;
}

const MOST_LISTED = 100;
const GIT_PROCESSES = 8;

export async function openProject(started: { task: Task; folder: string }, sandbox: Sandbox): Promise<AgentProject> {
  const { terms } = started.task;
  if (terms.suite) {
    const { project } = await checkerOf(started, sandbox);
    const { repository } = project;
    return {
      spec: terms.suite.environment,
      start: await repository.snapshot(project.start),
      treeFor: async (corrected) => repository.snapshot((await project.apply(corrected?.change?.patch ?? '')).tree),
      read: (tree, leavings) =>
        unlessTooLarge(leavings, (changes) => toPatch(repository, project.start, tree, changes)),
    };
  }
  const repository = await Repository.open();
  const snapshotOf = async (files: Files): Promise<Snapshot> => {
    const written = Object.entries(files).map(([path, content]) => ({ path, content }));
    return repository.snapshot(await repository.edit(null, [], await storeAll(repository, written)));
  };
  const start = await snapshotOf(terms.files);
  return {
    spec: terms.image ? { image: terms.image } : {},
    start,
    treeFor: async (corrected) => (corrected ? snapshotOf({ ...terms.files, ...corrected.files }) : start),
    read: (_tree, leavings, corrected) =>
      unlessTooLarge(leavings, async (changes) =>
        toFiles(terms.editable, { ...terms.files, ...corrected?.files }, changes),
      ),
  };
}

async function unlessTooLarge(leavings: Leavings, read: (changes: Changes) => Promise<Left>): Promise<Left> {
  return 'tooLarge' in leavings
    ? { left: { reason: 'too-large', detail: leavings.tooLarge }, setAside: [] }
    : read(leavings);
}

async function storeAll(
  repository: Repository,
  files: { path: string; content: string | Buffer; mode?: TreeEntry['mode'] }[],
): Promise<TreeEntry[]> {
  const entries: TreeEntry[] = [];
  await inPool(files, GIT_PROCESSES, async ({ path, content, mode }, place) => {
    entries[place] = await repository.store(path, content, mode);
  });
  return entries;
}

/** Protected paths stay in the patch, for the suite's checker to set aside and list. */
async function toPatch(repository: Repository, start: string, begun: Snapshot, changes: Changes): Promise<Left> {
  const tree = await repository.edit(begun.tree, changes.removed, await storeAll(repository, changes.written));
  const setAside = changes.setAside.slice(0, MOST_LISTED);
  if (tree !== begun.tree) return { left: { answer: { patch: await repository.diff(start, tree) } }, setAside };
  const others = setAside.length > 0 ? `only ${excerpt(setAside.join(', '), 200)}, which a tool made` : 'nothing';
  return { left: { reason: 'no-change', detail: `The agent changed ${others}.` }, setAside };
}

/** Agents leave scripts of their own beside the code, so other paths are set aside and do not spoil the repair. */
function toFiles(editable: string[], begun: Files, { written, removed, setAside: folders }: Changes): Left {
  const changed = written.filter(({ path, content }) => !Object.hasOwn(begun, path) || begun[path] !== `${content}`);
  const paths = [...folders, ...changed.map(({ path }) => path), ...removed];
  const setAside = paths.filter((path) => !editable.includes(path)).slice(0, MOST_LISTED);
  const edits = changed.filter(({ path }) => editable.includes(path));
  const unusable =
    removed.find((path) => editable.includes(path)) ??
    edits.find(({ mode, content }) => mode === '120000' || !isUtf8(content))?.path;
  if (unusable) return { left: { reason: 'no-code', detail: `${unusable} is no longer a text file.` }, setAside };
  if (edits.length === 0) {
    const others = setAside.length > 0 ? `only ${excerpt(setAside.join(', '), 200)}, and no editable file` : 'nothing';
    return { left: { reason: 'no-change', detail: `The agent changed ${others}.` }, setAside };
  }
  const files = Object.fromEntries(edits.map(({ path, content }) => [path, toPlainText(`${content}`)]));
  return { left: { answer: { files } }, setAside };
}
