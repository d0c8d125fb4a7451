import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { sumOf } from '../../../../shared/collections.ts';
import { describeEnding, FINISHED, isLimit, isScored, UNSERVED } from '../../../../shared/derive/agent/ending.ts';
import { agentRequest } from '../../../../shared/derive/agent/request.ts';
import { allowanceOf } from '../../../../shared/derive/request.ts';
import type { AgentPolicy } from '../../../../shared/formats/agent.ts';
import type { StoredSession } from '../../journal/agents.ts';
import type { Campaign, StartedTask } from '../../journal/campaigns.ts';
import type { Journal } from '../../journal/journal.ts';
import type { ModelSettings, Stop } from '../../journal/records.ts';
import type { Meter } from '../../metering/meter.ts';
import { AgentProxy } from '../../metering/proxy.ts';
import { RunAccount } from '../../metering/run-account.ts';
import type { StopController } from '../../metering/stop-controller.ts';
import { presetNamed } from '../../sandbox/agent/presets.ts';
import type { AgentExit } from '../../sandbox/agent/session.ts';
import { SandboxError } from '../../sandbox/sandbox.ts';
import type { Scrub } from '../../system/secrets.ts';
import type { Turn } from '../proposer.ts';
import type { AgentPlaces } from './places.ts';

export interface AgentContext {
  journal: Journal;
  campaign: Campaign;
  started: StartedTask;
  places: AgentPlaces;
  meter: Meter;
  halt: StopController;
  scrub: Scrub;
}

/** How long an agent that may call no more has to end by itself. */
const GRACE_MS = 5000;

const ENDS: Record<Exclude<AgentExit['end'], 'exited' | 'stopped'>, string> = {
  time: 'max-run-seconds',
  forks: 'agent-forks',
  memory: 'agent-memory',
  disk: 'agent-disk',
};

/** Runs the agent once, and stores how it went. A sandbox that fails stops the campaign. */
export async function runAgent(context: AgentContext, turn: Turn): Promise<void> {
  const { journal, halt } = context;
  const begun = performance.now();
  try {
    await work(context, turn);
  } catch (error) {
    if (!(error instanceof SandboxError)) throw error;
    halt.stopAsking({ reason: error.reason, message: error.message });
    const stored = journal.agents.session(turn.run, turn.number);
    if (!stored) return;
    const session = { ...stored.session, end: error.reason, ms: Math.round(performance.now() - begun) };
    journal.agents.saveSession(turn.run, turn.number, { ...stored, session, cause: error.message });
  }
}

async function work(context: AgentContext, { run, number, failed }: Turn): Promise<void> {
  const { journal, campaign, started, places, meter, halt, scrub } = context;
  const { policy } = campaign.settings;
  const [agent, { endpoint }] = [policy.agent as AgentPolicy, campaign.settings.calling as ModelSettings];
  assertSamePreset(agent);
  const { project, place } = await places.prepare(started);
  const corrected = failed?.proposal ?? null;
  const tree = await project.treeFor(corrected);
  const request = agentRequest(started.task, policy, failed);
  const begun: StoredSession = {
    session: { end: 'interrupted', ms: null, ...place.identity },
    ...{ request, refused: [], setAside: [], log: '' },
  };
  const { account, seconds } = allowancesLeft(journal, agent, run, number);
  journal.atomically(() => {
    journal.agents.saveSession(run, number, begun);
    journal.runs.note(run, 'agent-started', number);
  });

  const proxy = new AgentProxy({ run, attempt: number, endpoint, policy, journal, meter, account, scrub });
  const env = { PATCHDESK_MODEL: endpoint.model, PATCHDESK_MAX_OUTPUT_TOKENS: String(allowanceOf(policy)) };
  const signal = AbortSignal.any([halt.signals.checking, afterGrace(proxy)]);
  const job = { command: agent.command, request, tree, env, seconds, signal, onConnection: proxy.accept };
  // A call that was sent is paid for, so its reply is stored even though nobody waits for it.
  const exit = await place.run(job).finally(() => proxy.drain());

  const stop = proxy.stop ?? (exit.end === 'stopped' ? halt.stop : null);
  const end = endOf(exit, stop);
  const session = { ...begun.session, end, ms: exit.ms, exitCode: exit.code };
  const ended = {
    ...begun,
    session,
    refused: proxy.refused,
    removed: proxy.removed,
    log: scrub(exit.log),
    cause: stop?.message,
  };
  const unread = { left: { reason: end, detail: describeEnding(end) ?? '' } };
  const left = isScored(end) && (exit.leavings ? await project.read(tree, exit.leavings, corrected) : unread);
  const stored = { ...ended, ...left };
  const cause = !stop && journal.calls.ofAttempt(run, number).length === 0 && whyUnserved(agent, stored);
  journal.agents.saveSession(run, number, cause ? { ...ended, session: { ...session, end: UNSERVED }, cause } : stored);
}

/** A run records its preset's version, so a campaign cannot go on with another. */
function assertSamePreset({ preset }: AgentPolicy): void {
  const version = presetNamed(preset?.name, preset?.version)?.version;
  if (!preset || !version || version === preset.version) return;
  throw new SandboxError(
    'install-failed',
    `This campaign began with ${preset.name} ${preset.version}, and this patchdesk has ${version}. Run its tasks anew.`,
  );
}

/** For an agent that made no call: what of ours kept it from its work, if it left nothing. We start the presets. */
function whyUnserved({ preset }: AgentPolicy, { session, refused, log, left }: StoredSession): string | undefined {
  if (!left || !('reason' in left) || left.reason !== 'no-change') return undefined;
  const refusal = refused.at(-1)?.message;
  if (refusal) return `The agent is not scored, as the runner served it no call. ${refusal}`;
  if (!preset || isLimit(session.end)) return undefined;
  return `The agent is not scored, as ${preset.name} ended before its first call: ${log.trim().slice(-300)}`;
}

/** A limit that turned a call away explains a crash or a hang that follows it. */
function endOf({ end, code }: AgentExit, stop: Stop | null): string {
  if (end !== 'disk' && stop) return stop.reason;
  if (end === 'exited' || end === 'stopped') return code === 0 ? FINISHED : 'agent-crashed';
  return ENDS[end];
}

function allowancesLeft(
  journal: Journal,
  { limits }: AgentPolicy,
  run: string,
  attempt: number,
): { account: RunAccount; seconds: number } {
  const numbers = Array.from({ length: attempt }, (_, place) => place + 1);
  const calls = numbers.flatMap((number) => journal.calls.ofAttempt(run, number));
  const bodies = numbers.flatMap((number) => journal.agents.bodies(run, number));
  const ms = sumOf(numbers.slice(0, -1), (number) => journal.agents.session(run, number)?.session.ms ?? 0);
  const bytes = sumOf(bodies, (text) => Buffer.byteLength(text));
  return { account: new RunAccount(limits, calls, bytes), seconds: Math.max(0, limits.seconds - ms / 1000) };
}

/** Aborts a moment after the proxy has stopped, and has passed on the replies that were on their way. */
function afterGrace(proxy: AgentProxy): AbortSignal {
  const grace = new AbortController();
  void once(proxy.stopped, 'abort')
    .then(() => proxy.drain())
    .then(() => sleep(GRACE_MS, null, { ref: false }))
    .catch(() => {})
    .then(() => grace.abort());
  return grace.signal;
}
