import { existsSync, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Offer } from '../../offer.ts';

/** A runner's workers may still be ending when it says that the run is over. */
const ENDING_MS = 1000;
const POLL_MS = 5;
/** Below node_modules, tools keep their state in such folders. The rest is the installed packages, and too much to read. */
const TOOL_FOLDER = /^\.(?!(pnpm|store|bin)$)/;
/** pnpm keeps the files of those packages here. */
const PACKAGE_STORE = '/.local/share/pnpm/store';

interface Process {
  id: string;
  parent: string;
  group: string;
  command: string;
}

/** Tells whether a run has left anything that a later one could meet: a file, a process or a limit that was met. */
export class Leftovers {
  private readonly stamps: Map<string, string>;
  private readonly counts: string;
  private readonly earlier = new Set(processes().map(({ id }) => id));

  /** The runner's `own` folders and `helpers` hold nothing of a test's. */
  constructor(
    private readonly offer: Offer,
    private readonly own: () => string[],
    private readonly helpers: RegExp,
  ) {
    this.stamps = this.stampFiles();
    this.counts = this.readCounters();
  }

  /** Takes a file as it stands now. */
  accept(path: string): void {
    if (this.stamps.has(path)) this.stamps.set(path, stampOf(path));
  }

  async areNone(): Promise<boolean> {
    const until = Date.now() + ENDING_MS;
    while (this.hasProcess()) {
      if (Date.now() > until) return false;
      await sleep(POLL_MS);
    }
    const [before, now, own] = [this.stamps, this.stampFiles(), this.own()];
    const isOwn = (path: string): boolean => own.some((folder) => `${folder}/`.startsWith(`${path}/`));
    const isAsBefore = (path: string): boolean => before.get(path) === now.get(path) || isOwn(path);
    return [...before.keys(), ...now.keys()].every(isAsBefore) && this.counts === this.readCounters();
  }

  private hasProcess(): boolean {
    const all = processes();
    const self = all.find(({ id }) => id === String(process.pid));
    const isHelper = ({ parent, command }: Process): boolean => parent === self?.id && this.helpers.test(command);
    return all.some(
      (each) => !this.earlier.has(each.id) && (this.offer.isAlone || each.group === self?.group) && !isHelper(each),
    );
  }

  private stampFiles(): Map<string, string> {
    const stamps = new Map<string, string>();
    const own = this.own();
    const visit = (folder: string): void => {
      for (const entry of readdirSync(folder, { withFileTypes: true })) {
        const path = `${folder}/${entry.name}`;
        stamps.set(path, entry.isDirectory() ? 'folder' : stampOf(path));
        const isPackage =
          basename(folder) === 'node_modules' ? !TOOL_FOLDER.test(entry.name) : path.endsWith(PACKAGE_STORE);
        if (entry.isDirectory() && !isPackage && !own.includes(path)) visit(path);
      }
    };
    for (const folder of [this.offer.root, ...this.offer.folders].filter(existsSync)) visit(folder);
    return stamps;
  }

  private readCounters(): string {
    return String(this.offer.counters.filter(existsSync).map((path) => readFileSync(path, 'utf8')));
  }
}

function stampOf(path: string): string {
  const { ino, size, ctimeMs } = lstatSync(path);
  return `${ino} ${size} ${ctimeMs}`;
}

function processes(): Process[] {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((id) => {
      try {
        const [stat = '', command = ''] = ['stat', 'cmdline'].map((name) =>
          readFileSync(`/proc/${id}/${name}`, 'utf8'),
        );
        const [state, parent = '', group = ''] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
        return state === 'Z' ? [] : { id, parent, group, command };
      } catch {
        // It has just ended.
        return [];
      }
    });
}
