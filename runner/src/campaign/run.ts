import { kindOfAttempt, stoppingReason } from '../../../shared/derive/policy.ts';
import type { Submission } from '../../../shared/derive/readers.ts';
import { messagesFor } from '../../../shared/derive/request.ts';
import { taskFaultOf } from '../../../shared/derive/unchecked.ts';
import type { Execution } from '../../../shared/formats/result.ts';
import type { Attempt, Policy, Proposal } from '../../../shared/formats/run.ts';
import { isDecided, outcomeOf } from '../../../shared/judge/outcome.ts';
import { messageOf } from '../../../shared/text.ts';
import { openChecker } from '../checking/checker.ts';
import type { StartedTask } from '../journal/campaigns.ts';
import type { Journal } from '../journal/journal.ts';
import type { Stop } from '../journal/records.ts';
import type { StopController } from '../metering/stop-controller.ts';
import {
  NO_TRANSCRIPT,
  type NoVerdict,
  notRun,
  type Proposer,
  type ProposerResult,
  type Turn,
} from '../repairers/proposer.ts';
import { type ExecuteOptions, type Sandbox, SandboxError } from '../sandbox/sandbox.ts';
import { StoppedError } from '../system/errors.ts';

/** One run, and the three seams that it works through. */
export interface RunContext extends StartedTask {
  id: string;
  policy: Policy;
  proposer: Proposer;
  sandbox: Sandbox;
  journal: Journal;
  halt: StopController;
  /** The campaign is being closed, so no attempt is left open for later. */
  isClosing: boolean;
}

export interface RunEnding {
  attempts: Attempt[];
  stop: string;
  isFinished: boolean;
}

/** What became of an attempt. */
type AttemptResult = NoVerdict & { proposal?: Proposal; execution?: Execution; summary?: string; question?: string };

type MadeAttempt = { attempt: Attempt; isOpen: boolean };

/** Makes a run's attempts, or those that an earlier process did not. Only the policy decides how many there are. */
export async function performRun(run: RunContext): Promise<RunEnding> {
  const kept = run.journal.runs.attempts(run.id);
  const attempts: Attempt[] = [];
  let isFinished = true;
  for (;;) {
    const number = attempts.length + 1;
    const failed = run.policy.approach === 'correct' ? attempts.at(-1) : undefined;
    const earlier = kept.find((attempt) => attempt.number === number);
    const { attempt, isOpen } = earlier ? { attempt: earlier, isOpen: false } : await makeAttempt(run, number, failed);
    attempts.push(attempt);
    isFinished &&= !isOpen;
    const stop = stoppingReason(run.policy, attempt, run.proposer.available);
    if (stop) return { attempts, stop, isFinished };
    // An agent's limits are shared by its run's attempts, so those must be made in order.
    if (isOpen && run.policy.agent) return { attempts, stop: 'unfinished', isFinished };
  }
}

async function makeAttempt(run: RunContext, number: number, failed?: Attempt): Promise<MadeAttempt> {
  const turn: Turn = { run: run.id, number, failed, messages: () => messagesFor(run, failed) };
  const fault = taskFaultOf(run);
  if (fault) return recordTaskFault(run, turn, fault);
  const proposed = await run.proposer.propose(turn);
  const result = 'ended' in proposed ? proposed.ended : await checkAnswer(run, number, proposed.answer, failed);
  return recordAttempt(run, number, proposed, result);
}

/** An answer that is already at hand stays on record. One that would cost a call is never asked for. */
async function recordTaskFault(run: RunContext, turn: Turn, reason: string): Promise<MadeAttempt> {
  const { explainSuite } = await import('../../../shared/present/suite.ts');
  const ended = {
    outcome: 'error',
    reason,
    detail: explainSuite(run.task, run.start, run.start),
    isOpen: false,
  } as const;
  const isAtHand = Number.isFinite(run.proposer.available);
  const proposed = isAtHand ? await run.proposer.propose(turn) : { calls: [], exchange: NO_TRANSCRIPT, ended };
  return recordAttempt(run, turn.number, proposed, ended);
}

async function checkAnswer(
  run: RunContext,
  number: number,
  answer: Submission,
  failed?: Attempt,
): Promise<AttemptResult> {
  let applied: { proposal?: Proposal; summary?: string } = {};
  try {
    run.halt.signals.checking.throwIfAborted();
    const checker = await openChecker(run, run.sandbox);
    const read = await checker.read(run.policy, answer, failed?.proposal?.files);
    if (read.kind === 'question')
      return { outcome: 'clarify', reason: 'asked', question: read.question, isOpen: false };
    if (read.kind === 'rejected')
      return { outcome: 'rejected', reason: read.reason, detail: read.detail, isOpen: false };
    applied = { proposal: read.proposal, summary: read.summary };
    const execution = await checker.execute(read.proposal, beginChecking(run, number));
    return { ...applied, ...toVerdict(run, execution) };
  } catch (error) {
    return { ...applied, ...attributeError(run, error) };
  }
}

function beginChecking({ id, journal, halt }: RunContext, number: number): ExecuteOptions {
  journal.runs.note(id, 'checking', number);
  return { signal: halt.signals.checking, operation: journal.runs.operation(id, number) };
}

function toVerdict(run: RunContext, execution: Execution): AttemptResult {
  const verdict = outcomeOf(execution);
  // Checks that we cut short ourselves are no finding: `resume` runs them from the start.
  if (!isDecided(verdict.outcome)) run.halt.signals.checking.throwIfAborted();
  return { ...verdict, execution, isOpen: false };
}

/** Says whose fault it was that no check finished. A journal that cannot be written ends the process instead. */
function attributeError({ halt }: RunContext, error: unknown): NoVerdict {
  if (error instanceof StoppedError) throw error;
  if (halt.signals.checking.aborted) return notRun(halt.stop as Stop);
  const detail = messageOf(error);
  if (!(error instanceof SandboxError)) return { outcome: 'error', reason: 'runner-failed', detail, isOpen: false };
  halt.stopAsking({ reason: error.reason, message: detail });
  return { outcome: 'error', reason: error.reason, detail, isOpen: true };
}

function recordAttempt(run: RunContext, number: number, proposed: ProposerResult, result: AttemptResult): MadeAttempt {
  const { outcome, reason, summary, question, detail, proposal = null, execution = null } = result;
  const kind = kindOfAttempt(run.policy, number);
  const { calls, agent } = proposed;
  const exchange = { ...proposed.exchange, summary, question, detail: detail ?? proposed.exchange.detail };
  const attempt: Attempt = {
    number,
    kind,
    outcome,
    reason,
    calls,
    ...(agent && { agent }),
    exchange,
    proposal,
    execution,
  };
  const isOpen = result.isOpen && !run.isClosing;
  if (isOpen) run.journal.runs.note(run.id, 'paused', number);
  else run.journal.runs.saveAttempt(run.id, attempt);
  return { attempt, isOpen };
}
