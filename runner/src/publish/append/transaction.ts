import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { appendEntries } from '../../../../shared/evidence/index/append.ts';
import { type Entry, HEADS_LIST, headPath } from '../../../../shared/evidence/index/format.ts';
import { formatHeadsList } from '../../../../shared/evidence/index/heads.ts';
import { type EvidenceIndex, openIndex } from '../../../../shared/evidence/index/open.ts';
import { LIMITS } from '../../../../shared/evidence/limits.ts';
import type { Signer } from '../../../../shared/evidence/signature.ts';
import { PENDING, readPending, STAGING } from '../../../../shared/evidence/strays.ts';
import { writeAtomically } from '../../system/atomic.ts';
import { inPool } from '../../system/concurrency.ts';
import { codeOf, InputError, StoppedError } from '../../system/errors.ts';
import { notify } from '../../system/events.ts';
import { isTicket, type Lock, lockFolder } from '../../system/lock.ts';
import type { Workspace } from '../../system/workspace.ts';
import { folderSource } from '../folder.ts';
import { findOwnChain, lastHeadPath } from './own-chain.ts';

/** Digests are taken over bytes, so git must not touch line ends. Lists of heads merge line by line. */
export const GIT_ATTRIBUTES = `* -text\n${HEADS_LIST} merge=union\n`;

/** All that a transaction may have to roll back. The list on disk is not trusted to name anything else. */
const REMOVABLE = /^([0-9a-f]{64}|index\/survivors\/[0-9a-f]{64}\.json)$/;

/** Flushes that wait together share one write of the file system's journal. */
const PARALLEL_FLUSHES = 16;

/** Without this, a power cut could leave a head that lists empty files. */
async function flush(path: string): Promise<void> {
  const file = await open(path, 'r+');
  await file.sync().finally(() => file.close());
}

/** Reads the whole index, and refuses to build on one that does not verify. A bad list of heads is simply rewritten. */
export async function readVerifiedIndex(evidence: string): Promise<EvidenceIndex> {
  const index = await (await openIndex(folderSource(evidence))).loadAll();
  const problem = index.problems.find(({ file, code }) => file !== HEADS_LIST || code === 'too-large');
  if (!problem) return index;
  const way = 'Restore the index from your repository, or choose another folder with --evidence.';
  throw new InputError(`${join(evidence, problem.file)}: ${problem.detail} Nothing was written. ${way}`);
}

/** Changes an evidence folder under a lock. Readers see all of it or none of it, however it ends. */
export async function transact<T>(workspace: Workspace, work: (transaction: Transaction) => Promise<T>): Promise<T> {
  let lock: Lock | undefined;
  try {
    lock = await lockFolder(join(workspace.evidence, STAGING), () => notify('Waiting for another publisher.'));
    const transaction = new Transaction(workspace, await readVerifiedIndex(workspace.evidence));
    await transaction.reconcile();
    try {
      return await work(transaction);
    } finally {
      await transaction.reconcile();
    }
  } catch (error) {
    if (!['ENOSPC', 'EDQUOT', 'EFBIG'].includes(codeOf(error) ?? '')) throw error;
    throw new StoppedError(
      `${workspace.evidence}: the disk is full. Nothing is lost; make room and run the command again.`,
    );
  } finally {
    lock?.release();
  }
}

export class Transaction {
  heads: string[];
  private readonly staged = new Map<string, string>();
  private readonly unflushed: string[] = [];
  private readonly root: string;

  constructor(
    private readonly workspace: Workspace,
    readonly index: EvidenceIndex,
  ) {
    this.root = workspace.evidence;
    this.heads = index.names.newest;
  }

  stageBundle(bundle: string, files: Record<string, string>): void {
    const draft = this.draftFor(bundle);
    mkdirSync(draft);
    for (const [name, text] of Object.entries(files)) {
      writeFileSync(join(draft, name), text);
      this.unflushed.push(join(draft, name));
    }
  }

  stageFile(path: string, text: string): void {
    writeFileSync(this.draftFor(path), text, { flush: true });
  }

  /** Stages every file, then renames each into place. Renaming the head commits the change. */
  async commit(entries: Entry[], signer: Signer): Promise<void> {
    const memory = lastHeadPath(this.workspace, signer);
    const start = await findOwnChain(memory, folderSource(this.root), this.index, signer);
    const { chain, files, replaced } = await appendEntries(start, entries, signer, new Date().toISOString());
    this.assertRoom(files.values());
    await inPool(this.unflushed.splice(0), PARALLEL_FLUSHES, flush);
    const heads = [...this.heads.filter((name) => !name.startsWith(chain.head.chain)), chain.name].sort();
    for (const [path, text] of files) this.stageFile(path, text);
    this.stageFile(HEADS_LIST, formatHeadsList(heads));
    this.replace('.gitattributes', GIT_ATTRIBUTES);
    writeFileSync(join(this.root, PENDING), [...this.staged.keys()].join('\n'), { flush: true });
    for (const [path, draft] of this.staged) {
      this.moveIn(draft, path);
      if (path !== headPath(chain.name)) continue;
      this.heads = heads;
      for (const entry of entries) this.index.add(entry, signer.fingerprint, path);
    }
    this.staged.clear();
    for (const path of replaced) rmSync(join(this.root, path), { force: true });
    mkdirSync(dirname(memory), { recursive: true });
    writeAtomically(memory, `${chain.name}\n`);
  }

  /** Brings the folder in line with its index: after a failure, after a kill, after a merge, after a retraction. */
  async reconcile(): Promise<void> {
    const shown = new Set(this.index.survivorPaths());
    for (const path of await readPending(folderSource(this.root))) {
      if (REMOVABLE.test(path) && !this.index.getRecord(path) && !shown.has(path)) this.remove(path);
    }
    for (const { state, bundle } of this.index.records()) if (state === 'retracted' && bundle) this.remove(bundle);
    for (const name of readdirSync(join(this.root, STAGING))) if (!isTicket(name)) this.remove(`${STAGING}/${name}`);
    if (this.heads.length > 0) this.replace(HEADS_LIST, formatHeadsList(this.heads));
  }

  /** Readers would refuse an index beyond the limit, and with it all that was published before. */
  private assertRoom(texts: Iterable<string>): void {
    const size = [...texts].reduce((sum, text) => sum + text.length, this.index.characters);
    if (size <= LIMITS.indexCharacters) return;
    throw new InputError(
      `${this.root}: the index is full. Nothing was written. Choose another folder with --evidence.`,
    );
  }

  private draftFor(path: string): string {
    const draft = join(this.root, STAGING, `draft-${this.staged.size}`);
    this.staged.set(path, draft);
    return draft;
  }

  private moveIn(draft: string, path: string): void {
    const target = join(this.root, path);
    if (path.includes('/')) mkdirSync(dirname(target), { recursive: true });
    // A folder of this name is a leftover: a bundle that the index lists is never staged.
    else this.remove(path);
    renameSync(draft, target);
  }

  private remove(path: string): void {
    if (existsSync(join(this.root, path))) rmSync(join(this.root, path), { recursive: true, force: true });
  }

  private replace(path: string, text: string): void {
    const target = join(this.root, path);
    if (existsSync(target) && readFileSync(target, 'utf8') === text) return;
    const draft = join(this.root, STAGING, 'replacement');
    writeFileSync(draft, text, { flush: true });
    renameSync(draft, target);
  }
}
