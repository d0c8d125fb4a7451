import * as z from 'zod/mini';
import { jsonIn } from '../../../shared/text.ts';
import { CommandWatch, type End } from '../environments/command.ts';
import type { CommandOptions, CommandResult } from '../environments/environment.ts';
import type { Waiting } from '../runners/offer.ts';

const WaitingLine = z.object({ code: z.int(), pinned: z.array(z.string()) });

/** One run of a resident. It is over once the mark has come by both streams, as each may lag behind the other. */
export class Turn {
  readonly waiting: Promise<Waiting>;
  readonly #channel: MarkedLine;
  readonly #log: MarkedLine;
  #watch: CommandWatch | undefined;

  constructor(
    private readonly mark: string,
    private readonly options: CommandOptions,
    private readonly stop: (end: End) => void,
  ) {
    [this.#channel, this.#log] = [new MarkedLine(mark), new MarkedLine(mark)];
    this.waiting = Promise.all([this.#channel.found, this.#log.found]).then(([found]) => found);
  }

  begin(): void {
    this.#watch = new CommandWatch(this.options);
    void this.#watch.ended.then((end) => end.kind !== 'exited' && this.stop(end));
  }

  onChannel(bytes: Buffer): void {
    this.#watch?.onChannel(bytes);
    this.#channel.take(bytes);
  }

  onLog(bytes: Buffer): void {
    this.#watch?.onLog(bytes);
    this.#log.take(bytes);
  }

  async toResult({ end, ranOutOf }: Pick<CommandResult, 'end' | 'ranOutOf'>): Promise<CommandResult> {
    this.#watch?.end(end);
    await this.#watch?.ended;
    const result = this.#watch?.toResult(end, new Map()) ?? { end, log: '', files: new Map(), ms: 0 };
    return { ...result, log: result.log.replace(new RegExp(`\n${this.mark}.*\n`), ''), ranOutOf };
  }
}

/** Looks in a stream for the line by which a runner says that it waits. */
class MarkedLine {
  readonly found: Promise<Waiting>;
  #resolve: (waiting: Waiting) => void = () => {};
  #rest = '';

  constructor(private readonly mark: string) {
    this.found = new Promise((resolve) => {
      this.#resolve = resolve;
    });
  }

  take(bytes: Buffer): void {
    const text = this.#rest + bytes.toString('latin1');
    const at = text.indexOf(this.mark);
    this.#rest = text.slice(at < 0 ? -this.mark.length : at);
    const [line = '', after] = this.#rest.split('\n');
    if (at < 0 || after === undefined) return;
    const waiting = WaitingLine.safeParse(jsonIn(Buffer.from(line.slice(this.mark.length), 'latin1').toString()));
    this.#rest = '';
    if (waiting.success) this.#resolve(waiting.data);
  }
}
