import { type Ending, type Observation, STREAM_LIMIT_BYTES } from '../../../../shared/formats/observation.ts';
import { backstopSeconds, CHANNEL_LIMIT_BYTES, Conversation } from '../conversation.ts';
import type { Job } from '../sandbox.ts';
import { chargedMs, type Sample } from './clocks.ts';
import { type CheckLimits, type Finish, Frame, type Halt, type Usage } from './frames.ts';
import { faultIfUnsupported } from './gaps.ts';
import type { Worker } from './worker.ts';

export const MB = 1024 * 1024;
const SAMPLE_INTERVAL_MS = 50;
/** What a shell reports for a process that died of SIGSEGV. */
const CRASH_STATUS = 139;
/** The heap and the files each have the task's allowance, and a file that grows is held twice for a moment. */
const RESIDENT_ALLOWANCES = 4;
const RESIDENT_SLACK_BYTES = 256 * MB;

const OUT_OF_TIME: Ending = { kind: 'limit', limit: 'time' };
const OUT_OF_MEMORY: Ending = { kind: 'limit', limit: 'memory' };
export const INTERRUPTED: Ending = { kind: 'fault', fault: 'interrupted', detail: 'The runner was stopped.' };

/** Watches one check on one worker from outside, and kills the worker when the check will not end by itself. */
export class Supervision {
  /** How far the worker's memory has outgrown its snapshot. */
  surplusBytes = 0;
  private readonly conversation: Conversation;
  private start: Usage | undefined;
  private charged = 0;
  private leastResident = Number.POSITIVE_INFINITY;
  private unfinishedLine = '';
  private answers = '';
  private verdict: { outside: Ending | undefined } | undefined;

  constructor(
    private readonly worker: Worker,
    private readonly job: Job,
    check: Job['checks'][number],
  ) {
    this.conversation = new Conversation(job, check);
  }

  async run(): Promise<Observation> {
    const { worker, job, conversation } = this;
    const limits: CheckLimits = {
      memoryBytes: job.limits.memory_mb * MB,
      streamBytes: STREAM_LIMIT_BYTES,
      channelBytes: CHANNEL_LIMIT_BYTES,
    };
    worker.send([Frame.check, JSON.stringify(limits)], [Frame.answer, `${conversation.request}\n`]);
    const deadline = performance.now() + backstopSeconds(job.limits) * 1000;
    const timer = setInterval(() => this.tick(deadline), SAMPLE_INTERVAL_MS);
    try {
      while (!this.verdict) {
        const event = await worker.next();
        if (event.kind === 'frame') this.take(event.frame, event.payload);
        else if (event.kind === 'sample') this.checkLimits(event.sample);
        else this.end({ kind: 'fault', fault: 'sandbox-lost', detail: `The wasm worker died: ${event.cause}` });
      }
    } finally {
      clearInterval(timer);
    }
    const observation = conversation.observe(this.charged, this.verdict.outside);
    return { ...observation, end: faultIfUnsupported(observation.end) };
  }

  interrupt(): void {
    this.kill(INTERRUPTED);
  }

  private tick(deadline: number): void {
    if (performance.now() < deadline) this.worker.requestSample();
    else this.kill({ kind: 'fault', fault: 'busy-host', detail: 'The check got too little CPU time to finish.' });
  }

  private take(frame: Frame, payload: Buffer): void {
    if (frame === Frame.start) this.start = JSON.parse(payload.toString());
    else if (frame === Frame.stdout) this.conversation.output('stdout', payload);
    else if (frame === Frame.stderr) this.conversation.output('stderr', payload);
    else if (frame === Frame.message) this.receive(payload.toString('latin1'));
    else if (frame === Frame.listen) this.answer();
    else if (frame === Frame.finish) this.finish(JSON.parse(payload.toString()));
  }

  private receive(text: string): void {
    const [first = '', ...others] = text.split('\n');
    const lines = [this.unfinishedLine + first, ...others];
    this.unfinishedLine = lines.pop() ?? '';
    // A line that cannot end within the channel's limit is passed on as it is, and refused for its length.
    if (this.unfinishedLine.length >= CHANNEL_LIMIT_BYTES) lines.push(this.unfinishedLine);
    for (const line of lines) {
      const answer = this.conversation.receive(line);
      if (answer !== undefined) this.answers += `${answer}\n`;
    }
  }

  private answer(): void {
    if (this.conversation.mustStop) this.worker.send([Frame.stop]);
    else if (this.answers !== '') this.worker.send([Frame.answer, this.answers]);
    // No answer is due, so this read would block until the time is up.
    else this.kill(OUT_OF_TIME);
    this.answers = '';
  }

  /** A sample that was asked for during an earlier check predates this one's start, and so charges nothing. */
  private checkLimits(sample: Sample): void {
    if (!this.start || sample.wallMs < this.start.wallMs) return;
    this.charged = chargedMs(this.start, sample);
    this.leastResident = Math.min(this.leastResident, sample.residentBytes);
    const room = this.job.limits.memory_mb * MB * RESIDENT_ALLOWANCES + RESIDENT_SLACK_BYTES;
    if (this.conversation.mustStop) this.kill(undefined);
    else if (this.isOverTime) this.kill(OUT_OF_TIME);
    else if (sample.residentBytes - this.leastResident > room) this.kill(OUT_OF_MEMORY);
  }

  private finish({ halt, usage, surplusBytes }: Finish): void {
    this.charged = chargedMs(this.start ?? usage, usage);
    this.surplusBytes = surplusBytes;
    if (halt.kind === 'crashed') {
      this.conversation.output('stderr', Buffer.from(`Python crashed: ${halt.detail}\n`));
      this.worker.kill();
    }
    this.end(this.isOverTime ? OUT_OF_TIME : endingOf(halt));
  }

  private get isOverTime(): boolean {
    return this.charged > this.job.limits.seconds * 1000;
  }

  private kill(outside: Ending | undefined): void {
    this.end(outside);
    this.worker.kill();
  }

  private end(outside: Ending | undefined): void {
    this.verdict ??= { outside };
  }
}

function endingOf(halt: Halt): Ending | undefined {
  if (halt.kind === 'memory') return OUT_OF_MEMORY;
  if (halt.kind === 'crashed') return { kind: 'exited', code: CRASH_STATUS };
  return halt.kind === 'exited' ? halt : undefined;
}
