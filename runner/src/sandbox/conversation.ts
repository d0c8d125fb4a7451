import {
  type Ending,
  type HttpRequest,
  MOST_SLEEPS,
  type Observation,
  STREAM_LIMIT_BYTES,
  type Stream,
  VALUE_LIMIT_BYTES,
} from '../../../shared/formats/observation.ts';
import type { Limits } from '../../../shared/formats/task.ts';
import { isSameCall } from '../../../shared/judge/exchange.ts';
import { requestMismatch } from '../../../shared/judge/http.ts';
import { answerToCall, answerToRequest, type HarnessMessage, parseMessage } from './messages.ts';
import type { Job } from './sandbox.ts';

/** All that one check may send to the host. JSON escapes make a value longer on the wire than it is. */
export const CHANNEL_LIMIT_BYTES = 6 * VALUE_LIMIT_BYTES;

/** A process that writes to the harness's channel has broken off its call. 70 is EX_SOFTWARE. */
const GARBLED: Ending = { kind: 'exited', code: 70 };
const TOO_MUCH: Ending = { kind: 'limit', limit: 'output' };

/** The wall time after which a check that has not used up its own time is given up as starved of a CPU. */
export function backstopSeconds(limits: Limits): number {
  return limits.seconds * 10 + 30;
}

class Capture {
  private readonly parts: Uint8Array[] = [];
  private size = 0;

  get isCut(): boolean {
    return this.size > STREAM_LIMIT_BYTES;
  }

  add(bytes: Uint8Array): void {
    if (!this.isCut) this.parts.push(Buffer.from(bytes.subarray(0, STREAM_LIMIT_BYTES - this.size)));
    this.size += bytes.length;
  }

  toStream(): Stream | undefined {
    return this.size === 0 ? undefined : { text: Buffer.concat(this.parts).toString(), cut: this.isCut };
  }
}

/** The host's side of one check: it plays `api` and the HTTP server, and gathers what is observed. */
export class Conversation {
  private readonly streams = { stdout: new Capture(), stderr: new Capture() };
  private readonly calls: string[] = [];
  private readonly requests: HttpRequest[] = [];
  private readonly sleeps: number[] = [];
  private readonly watched: string[][] = [];
  private heardBytes = 0;
  private reported: Ending | undefined;
  private imposed: Ending | undefined;

  constructor(
    private readonly job: Pick<Job, 'files' | 'binary' | 'limits'>,
    private readonly check: Job['checks'][number],
  ) {}

  /** All that the candidate's process is given. */
  get request(): string {
    const { input, script } = this.check;
    const playsHttp = script.http !== undefined;
    const { files, binary, limits } = this.job;
    return JSON.stringify({ files, binary, input, seconds: limits.seconds, playsHttp });
  }

  /** Whether the harness may wait for an answer. */
  get isInteractive(): boolean {
    return this.check.script.exchange.length > 0 || (this.check.script.http ?? []).length > 0;
  }

  /** The check is decided and gets no more answers: the sandbox ends its process. */
  get mustStop(): boolean {
    return this.imposed !== undefined;
  }

  /** Handles one line from the harness, and returns the answer if it needs one. */
  receive(line: string): string | undefined {
    if (this.mustStop) return undefined;
    this.heardBytes += line.length + 1;
    if (this.heardBytes > CHANNEL_LIMIT_BYTES) return this.forceEnding(TOO_MUCH);
    const message = this.reported === undefined ? parseMessage(line) : null;
    return message === null ? this.forceEnding(GARBLED) : this.take(message);
  }

  output(stream: 'stdout' | 'stderr', bytes: Uint8Array): void {
    this.streams[stream].add(bytes);
    if (this.streams[stream].isCut) this.forceEnding(TOO_MUCH);
  }

  /** `outside` is what the sandbox itself saw: a limit, a process that exited by itself, or a fault. */
  observe(ms: number, outside?: Ending): Observation {
    const [stdout, stderr] = [this.streams.stdout.toStream(), this.streams.stderr.toStream()];
    const [before, after] = this.watched;
    const watched = this.check.input.watch.map((name, at) => ({
      name,
      before: before?.[at] ?? '',
      after: after?.[at] ?? '',
    }));
    return {
      end: this.endingGiven(outside),
      ...(stdout && { stdout }),
      ...(stderr && { stderr }),
      ...(this.calls.length > 0 && { calls: this.calls }),
      ...(this.requests.length > 0 && { requests: this.requests }),
      ...(this.sleeps.length > 0 && { sleeps: this.sleeps }),
      ...(after && { watched }),
      ms: Math.max(0, Math.round(ms * 10) / 10),
    };
  }

  private endingGiven(outside: Ending | undefined): Ending {
    if (outside?.kind === 'fault') return this.imposed ?? outside;
    // Streams and messages travel apart, so which came first must not decide the ending.
    if (this.streams.stdout.isCut || this.streams.stderr.isCut) return TOO_MUCH;
    const isCleanExit = outside?.kind === 'exited' && outside.code === 0;
    return this.imposed ?? (isCleanExit ? this.reported : undefined) ?? outside ?? this.reported ?? GARBLED;
  }

  private take(message: HarnessMessage): string | undefined {
    if (textsOf(message).some((text) => Buffer.byteLength(text) > VALUE_LIMIT_BYTES)) return this.forceEnding(TOO_MUCH);
    switch (message.kind) {
      case 'call':
        return this.playCall(message.call);
      case 'request':
        return this.playRequest(message.request);
      case 'sleep':
        if (this.sleeps.length === MOST_SLEEPS) return this.forceEnding(GARBLED);
        this.sleeps.push(message.seconds);
        return undefined;
      case 'watched':
        if (this.watched.length === 2 || message.values.length !== this.check.input.watch.length) {
          return this.forceEnding(GARBLED);
        }
        this.watched.push(message.values);
        return undefined;
      case 'abort':
        return this.forceEnding(message.end);
      case 'end':
        return this.finish(message.end);
    }
  }

  private playCall(call: string): string | undefined {
    const step = this.check.script.exchange[this.calls.length];
    this.calls.push(call);
    const isExpected = step !== undefined && isSameCall(this.check.input.api ?? [], step.call, call);
    return isExpected ? answerToCall(step) : this.forceEnding({ kind: 'stopped' });
  }

  private playRequest(request: HttpRequest): string | undefined {
    const step = this.check.script.http?.[this.requests.length];
    this.requests.push(request);
    const isExpected = step !== undefined && requestMismatch(step, request) === null;
    return isExpected ? answerToRequest(step) : this.forceEnding({ kind: 'stopped' });
  }

  private finish(end: Ending): undefined {
    const followsCall = end.kind === 'returned' || (end.kind === 'raised' && end.phase === 'call');
    if (followsCall && this.check.input.watch.length > 0 && this.watched.length < 2) return this.forceEnding(GARBLED);
    // An object's address differs from one run to the next, and would change the failure's fingerprint.
    this.reported = end.kind === 'raised' ? { ...end, message: end.message.replace(/ at 0x[0-9a-f]+>/g, '>') } : end;
    return undefined;
  }

  private forceEnding(end: Ending): undefined {
    this.imposed ??= end;
    return undefined;
  }
}

function textsOf(message: HarnessMessage): string[] {
  if (message.kind === 'call') return [message.call];
  if (message.kind === 'request') return [JSON.stringify(message.request)];
  if (message.kind === 'watched') return message.values;
  return message.kind === 'end' && message.end.kind === 'returned' ? [message.end.value] : [];
}
