import { setTimeout as sleep } from 'node:timers/promises';
import { FINAL_REFUSALS, PASSING_REFUSALS } from '../../../shared/derive/advice.ts';
import type { ParsedReply } from '../../../shared/derive/delivery.ts';
import type { CallRecord } from '../journal/calls.ts';
import type { Journal } from '../journal/journal.ts';
import type { Stop } from '../journal/records.ts';
import type { Meter } from '../metering/meter.ts';
import type { StopController } from '../metering/stop-controller.ts';
import { NO_TRANSCRIPT, notRun, type Proposer, type ProposerResult, type Turn } from './proposer.ts';

const LONGEST_WAIT_SECONDS = 600;
const LONGEST_BACKOFF_SECONDS = 60;

/** Asks a model. Every answer is read back from the journal, so a fresh call and a resumed one take the same path. */
export function chatProposer(journal: Journal, meter: Meter, halt: StopController, retryRefused: number): Proposer {
  const callsOf = (turn: Turn): CallRecord[] => journal.calls.ofAttempt(turn.run, turn.number);

  async function ask(turn: Turn): Promise<Stop | null> {
    for (let tries = 0; ; tries++) {
      const outgoing = meter.toOutgoing(turn.run, turn.number, turn.messages());
      const result = outgoing && (await meter.call(outgoing));
      const refusal = result && 'reason' in result ? result : null;
      const seconds = refusal || halt.stop || tries === retryRefused ? null : waitAfter(callsOf(turn), tries);
      if (seconds === null) return refusal;
      await sleep(seconds * 1000, undefined, { signal: halt.signals.asking }).catch(() => {});
    }
  }

  return {
    available: Number.POSITIVE_INFINITY,
    async propose(turn) {
      for (const entry of callsOf(turn).filter(({ settled }) => !settled)) meter.recover(entry);
      const earlier = meter.read(callsOf(turn).at(-1));
      const refusal = earlier === null || mayBeSentAgain(earlier) ? await ask(turn) : null;
      return toResult(callsOf(turn), meter.read(callsOf(turn).at(-1)), refusal, halt);
    },
  };
}

function mayBeSentAgain(reading: ParsedReply): boolean {
  return reading.kind === 'refused' && !FINAL_REFUSALS.includes(reading.reason);
}

/** The seconds to wait out a refusal, or `null` where waiting is of no use. */
function waitAfter(entries: CallRecord[], tries: number): number | null {
  const last = entries.at(-1);
  if (!last?.settled || !PASSING_REFUSALS.includes(last.settled.reason)) return null;
  const header = last.delivery?.retryAfter ?? '';
  const asked = /^\d+(\.\d+)?$/.test(header) ? Number(header) : (Date.parse(header) - Date.now()) / 1000;
  const seconds = Number.isNaN(asked) ? Math.min(2 ** tries, LONGEST_BACKOFF_SECONDS) : Math.max(0, asked);
  return seconds <= LONGEST_WAIT_SECONDS ? seconds : null;
}

function toResult(
  entries: CallRecord[],
  reading: ParsedReply | null,
  refusal: Stop | null,
  halt: StopController,
): ProposerResult {
  const last = entries.at(-1);
  const calls = entries.flatMap(({ settled }) => settled ?? []);
  const exchange = last
    ? { request: last.request, reply: last.delivery?.body ?? null, replyFormat: 'chat-completion' as const }
    : NO_TRANSCRIPT;
  if (refusal) {
    return {
      calls,
      exchange,
      ended: { outcome: 'refused', reason: refusal.reason, detail: refusal.message, isOpen: true },
    };
  }
  if (!reading) return { calls, exchange, ended: notRun(halt.stop as Stop) };
  if (reading.kind === 'text') return { calls, exchange, answer: { reply: reading.text } };
  const { kind: outcome, reason, detail } = reading;
  return { calls, exchange, ended: { outcome, reason, detail, isOpen: mayBeSentAgain(reading) } };
}
