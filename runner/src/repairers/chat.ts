import { setTimeout as sleep } from 'node:timers/promises';
import { type ParsedReply, readDelivery } from '../../../shared/derive/delivery.ts';
import type { CallRecord } from '../journal/calls.ts';
import type { Journal } from '../journal/journal.ts';
import type { Stop } from '../journal/records.ts';
import type { Meter, Turn } from '../metering/meter.ts';
import type { StopController } from '../metering/stop-controller.ts';
import { NO_TRANSCRIPT, notRun, type Proposer, type ProposerResult } from './proposer.ts';

const LONGEST_WAIT_SECONDS = 600;
const LONGEST_BACKOFF_SECONDS = 60;

/** Asks a model. Every answer is read back from the journal, so a fresh call and a resumed one take the same path. */
export function chatProposer(journal: Journal, meter: Meter, halt: StopController, retryRefused: number): Proposer {
  const callsOf = (turn: Turn): CallRecord[] => journal.calls.ofAttempt(turn.run, turn.number);

  async function ask(turn: Turn): Promise<Stop | null> {
    for (let tries = 0; ; tries++) {
      const refusal = await meter.call(turn);
      const seconds = refusal || halt.stop || tries === retryRefused ? null : waitAfter(callsOf(turn), tries);
      if (seconds === null) return refusal;
      await sleep(seconds * 1000, undefined, { signal: halt.signals.asking }).catch(() => {});
    }
  }

  return {
    available: Number.POSITIVE_INFINITY,
    async propose(turn) {
      for (const entry of callsOf(turn).filter(({ settled }) => !settled)) meter.recover(entry);
      const earlier = lastReply(callsOf(turn));
      const refusal = earlier === null || mayBeSentAgain(earlier) ? await ask(turn) : null;
      return toResult(callsOf(turn), refusal, halt);
    },
  };
}

function lastReply(entries: CallRecord[]): ParsedReply | null {
  const delivery = entries.at(-1)?.delivery;
  return delivery ? readDelivery(delivery) : null;
}

/** A refusal did no work. Only a request that is too long would be refused for ever. */
function mayBeSentAgain(reading: ParsedReply): boolean {
  return reading.kind === 'refused' && reading.reason !== 'too-long';
}

/** The seconds to wait out a 429, or `null` where waiting is of no use. */
function waitAfter(entries: CallRecord[], tries: number): number | null {
  const last = entries.at(-1);
  if (last?.settled?.reason !== 'rate-limited') return null;
  const header = last.delivery?.retryAfter ?? '';
  const asked = /^\d+(\.\d+)?$/.test(header) ? Number(header) : (Date.parse(header) - Date.now()) / 1000;
  const seconds = Number.isNaN(asked) ? Math.min(2 ** tries, LONGEST_BACKOFF_SECONDS) : Math.max(0, asked);
  return seconds <= LONGEST_WAIT_SECONDS ? seconds : null;
}

function toResult(entries: CallRecord[], refusal: Stop | null, halt: StopController): ProposerResult {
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
  const reading = lastReply(entries);
  if (!reading) return { calls, exchange, ended: notRun(halt.stop as Stop) };
  if (reading.kind === 'text') return { calls, exchange, answer: { reply: reading.text } };
  const { kind: outcome, reason, detail } = reading;
  return { calls, exchange, ended: { outcome, reason, detail, isOpen: mayBeSentAgain(reading) } };
}
