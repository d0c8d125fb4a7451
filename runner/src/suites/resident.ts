import { randomBytes } from 'node:crypto';
import { PassThrough } from 'node:stream';
import { type End, quote } from '../environments/command.ts';
import { readFiles } from '../environments/copy.ts';
import type { CommandOptions, CommandResult, Environment, Footprint } from '../environments/environment.ts';
import { OFFER, type Offer, type Order, type Waiting } from '../runners/offer.ts';
import type { Snapshot, TreeEntry } from '../system/repository.ts';
import { Turn } from './turn.ts';

/** The sandbox's limits on output count all of a command's runs together. */
const MOST_RUNS = 25;

/** A try that a waiting runner could make. */
export interface Stay {
  tree: Snapshot;
  command: string;
  footprint: Footprint;
  reloads(path: string): boolean;
}

type Files = Parameters<Environment['put']>[0];

/**
 * A test runner that waits after its run, and makes the next on edited files. After anything unusual it ends as it
 * always does, so a crash or a limit is read as in any other try.
 */
export class Resident {
  /** Set between two runs. */
  #waiting: Waiting | undefined;
  #runs = 0;
  #files: Files = {};
  #command: Promise<CommandResult> | undefined;
  #stop: (end: End) => void = () => {};
  #turn: Turn | undefined;
  readonly #mark = randomBytes(8).toString('hex');
  readonly #input = new PassThrough();

  constructor(
    private readonly environment: Environment,
    private held: Stay,
  ) {}

  get isWaiting(): boolean {
    return this.#waiting !== undefined && this.#runs < MOST_RUNS;
  }

  /** Whether its first run ended the command. Later ones may end it by what an edit does. */
  get hasDeclined(): boolean {
    return this.#runs === 1 && !this.#waiting;
  }

  accepts({ tree, command, reloads }: Stay): boolean {
    const [before, now] = [this.held.tree.entries, tree.entries];
    const isLike = ({ path, mode }: TreeEntry, at: number): boolean =>
      before[at]?.path === path && before[at].mode === mode;
    const isWritable = ({ path, mode }: TreeEntry): boolean =>
      mode.startsWith('100') && reloads(path) && !this.#waiting?.pinned.includes(path);
    const hasSameFiles = before.length === now.length && now.every(isLike);
    return this.isWaiting && command === this.held.command && hasSameFiles && this.#edited(tree).every(isWritable);
  }

  /** Stands in for a fresh environment that holds `stay.tree`. */
  placeFor(stay: Stay): Omit<Environment, 'close'> {
    const { root, scratch } = this.environment;
    const files: Files = {};
    return {
      root,
      scratch,
      put: async (more) => void Object.assign(files, more),
      execute: async (command, options) => {
        const turn = new Turn(this.#mark, options, (end) => this.#stop(end));
        this.#turn = turn;
        this.#waiting = undefined;
        await (this.#runs++ === 0 ? this.#start(command, files, options) : this.#order(stay, files));
        [this.held, this.#files] = [stay, files];
        const ended = await Promise.race([turn.waiting, this.#command as Promise<CommandResult>]);
        if ('pinned' in ended) this.#waiting = ended;
        return turn.toResult('pinned' in ended ? { end: { kind: 'exited', code: ended.code } } : ended);
      },
    };
  }

  close(): Promise<void> {
    return this.environment.close();
  }

  #edited({ entries }: Snapshot): TreeEntry[] {
    return entries.filter(({ id }, at) => this.held.tree.entries[at]?.id !== id);
  }

  async #start(command: string, files: Files, { env, signal }: CommandOptions): Promise<void> {
    const { environment } = this;
    const orders = `${environment.scratch}/orders`;
    const offer: Offer = { ...this.held.footprint, root: environment.root, orders, mark: this.#mark };
    await environment.put(files);
    // An order follows the word "go" on standard input, of which the tests get nothing.
    const relay = `while read -r word; do [ "$word" != go ] || head -n 1 >${quote(orders)}; done`;
    const script = `mkfifo ${quote(orders)}; exec 3<&0 </dev/null; (${relay}) <&3 >/dev/null 2>&1 & exec 3<&-\n${command}`;
    this.#command = environment.execute(script, {
      seconds: Number.POSITIVE_INFINITY,
      signal,
      env: { ...env, [OFFER]: JSON.stringify(offer) },
      onChannel: (bytes) => this.#turn?.onChannel(Buffer.from(bytes)),
      dialogue: {
        input: this.#input,
        onStart: (stop) => {
          this.#stop = stop;
          this.#turn?.begin();
        },
        onLog: (bytes) => this.#turn?.onLog(bytes),
      },
    });
    this.#command.catch(() => {});
  }

  async #order({ tree }: Stay, files: Files): Promise<void> {
    const sources = await readFiles(tree, this.#edited(tree));
    const written = [
      ...sources.map(({ path, content }) => [`${this.environment.root}/${path}`, content] as const),
      ...Object.entries(files).filter(([path, content]) => this.#files[path] !== content),
    ];
    const order: Order = Object.fromEntries(
      written.map(([path, bytes]) => [path, Buffer.from(bytes).toString('base64')]),
    );
    this.#turn?.begin();
    this.#input.write(`\ngo\n${JSON.stringify(order)}\n`);
  }
}
