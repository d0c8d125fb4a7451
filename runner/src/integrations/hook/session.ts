import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { digestOf } from '../../../../shared/digest.ts';
import type { GateOptions } from '../../gate/options.ts';
import { writeAtomically } from '../../system/atomic.ts';
import { findTop, resolveCommit } from '../../system/commits.ts';
import { cacheFolder } from '../../system/installation.ts';
import { Repository } from '../../system/repository.ts';
import type { Finding } from './finding.ts';
import { hookLines } from './install.ts';

const KEPT_MS = 30 * 24 * 60 * 60 * 1000;

export type HookFlags = Partial<Omit<GateOptions, 'head' | 'repo'>>;

/** What the hooks remember of one conversation with an agent. It is kept outside the project. */
export interface Session {
  /** Where the agent began, which chooses the package of a monorepo. */
  folder: string;
  /** The project as it stood then: a commit, the uncommitted edits on top of it, and the tree that they make. */
  start: { commit: string; edits: string; tree: string };
  /** The flags then, the commit that their `--base` named, and the settings' lines that gave them. */
  flags: HookFlags;
  base?: string;
  hookLines: string[];
  /** How often each finding has blocked, and how many blocks have followed one another. */
  blocks: Record<string, number>;
  streak: number;
  /** The changes for which a test was asked. */
  asked: string[];
  last?: { key: string; finding: Finding };
}

export class SessionFile {
  private constructor(
    readonly top: string,
    private readonly path: string,
  ) {}

  static async of(id: string, folder: string): Promise<SessionFile> {
    const top = await findTop(folder);
    return new SessionFile(top, join(cacheFolder(), 'hooks', `${await digestOf([id, top])}.json`));
  }

  read(): Session | undefined {
    return existsSync(this.path) ? JSON.parse(readFileSync(this.path, 'utf8')) : undefined;
  }

  write(session: Session): void {
    writeAtomically(this.path, JSON.stringify(session));
  }

  /** `isLate` is for a session whose start was not seen, so that all uncommitted work may be the agent's. */
  async begin(folder: string, flags: HookFlags, isLate = false): Promise<Session> {
    const { top } = this;
    const [repository, commit] = await Promise.all([Repository.open(top), resolveCommit(top, 'HEAD', 'The commit')]);
    const committed = await repository.treeOf(commit);
    const tree = isLate ? committed : await repository.treeOfWorkTree(top);
    const start = { commit, edits: await repository.diff(committed, tree), tree };
    const base = flags.base && (await resolveCommit(top, flags.base, '--base'));
    const session = { folder, start, flags, base, hookLines: hookLines(top), blocks: {}, streak: 0, asked: [] };
    dropOldSessions(join(this.path, '..'));
    this.write(session);
    return session;
  }
}

/** The folder holds uncommitted work, so it is closed to other users. */
function dropOldSessions(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const path of readdirSync(folder).map((name) => join(folder, name))) {
    const writtenAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Date.now() - writtenAt > KEPT_MS) rmSync(path, { force: true });
  }
}
