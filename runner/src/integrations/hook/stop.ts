import { digestOf } from '../../../../shared/digest.ts';
import { Repository } from '../../system/repository.ts';
import type { Finding } from './finding.ts';
import { hookLines } from './install.ts';
import { type HookFlags, type Session, SessionFile } from './session.ts';

const MOST_BLOCKS = { same: 3, inARow: 10 };

export interface HookCall {
  session: string;
  folder: string;
  flags: HookFlags;
}

export interface HookAnswer {
  /** The agent must go on, and is told this. */
  block?: string;
  /** For the person. */
  message?: string;
}

/** Remembers the project as it stands. A session that is resumed or compacted keeps its first start. */
export async function onStart({ session, folder, flags }: HookCall): Promise<void> {
  const file = await SessionFile.of(session, folder);
  if (!file.read()) await file.begin(folder, flags);
}

/** Gates what has changed since the agent began, and says whether it may stop. */
export async function onStop(call: HookCall, signal: AbortSignal): Promise<HookAnswer> {
  const file = await SessionFile.of(call.session, call.folder);
  const known = file.read();
  const session = known ?? (await file.begin(call.folder, call.flags, true));
  const isRewritten = String(hookLines(file.top)) !== String(session.hookLines);
  const flags = isRewritten ? session.flags : call.flags;
  const tree = await (await Repository.open(file.top)).treeOfWorkTree(file.top);
  const key = await digestOf([tree, flags]);
  const kept = session.last?.key === key ? session.last.finding : undefined;
  const isUnchanged = !flags.base && tree === session.start.tree;
  const finding = isUnchanged ? undefined : (kept ?? (await judge(session, flags, key, signal)));
  const { block, message } = finding ? decide(session, finding, Boolean(kept)) : ({} as HookAnswer);
  session.streak = block ? session.streak + 1 : 0;
  file.write(session);
  const notes = [
    message,
    finding && !known && !flags.base && 'The start of this session was not seen, so the base is the last commit.',
    isRewritten && "The hook's settings were edited during this session. It keeps the flags that it began with.",
  ].filter(Boolean);
  return { block, message: notes.length > 0 ? `patchdesk: ${notes.join('\n')}` : undefined };
}

/** The gate is loaded only here, so that an answer from memory is quick. */
async function judge(session: Session, flags: HookFlags, key: string, signal: AbortSignal): Promise<Finding> {
  const [{ gate }, { toFinding }] = await Promise.all([import('../../gate/gate.ts'), import('./finding.ts')]);
  const { commit, edits } = session.start;
  const pinned = flags.base === session.flags.base ? session.base : flags.base;
  const base = pinned ? { base: pinned } : { base: commit, baseEdits: edits };
  const result = await gate({ ...flags, ...base, repo: session.folder, localSettings: false }, { signal });
  const finding = await toFinding(result);
  // A fault of the sandbox may have gone by the next stop.
  if (result.outcome !== 'error') session.last = { key, finding };
  return finding;
}

function decide(session: Session, { block, gaps, message, isPass }: Finding, isRepeat: boolean): HookAnswer {
  const mayBlock = session.streak < MOST_BLOCKS.inARow;
  if (block) {
    const times = session.blocks[block.key] ?? 0;
    if (!mayBlock || times >= MOST_BLOCKS.same) return { message: `The agent did not mend this. ${message}` };
    session.blocks[block.key] = times + 1;
    return { block: block.reason };
  }
  const unasked = gaps.filter(({ key }) => !session.asked.includes(key));
  if (!mayBlock || unasked.length === 0) return isPass && isRepeat && session.streak === 0 ? {} : { message };
  session.asked.push(...unasked.map(({ key }) => key));
  const lines = [
    'patchdesk: the tests pass, but none of them checks these changes.',
    ...unasked.map(({ text }) => text),
    'Add a test for each that you meant, and undo each that you did not. You are asked this once.',
  ];
  return { block: lines.join('\n') };
}
