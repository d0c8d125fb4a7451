import * as z from 'zod/mini';
import { sumOf } from '../../collections.ts';
import { unlessEmpty } from '../../derive/protocols/fields.ts';
import { type AgentPolicy, agentName, type Trajectory } from '../../formats/agent.ts';
import type { Attempt, Call, Run } from '../../formats/run.ts';
import { sumUsd } from '../../money.ts';
import { jsonIn } from '../../text.ts';
import { type Action, type Step, toSteps } from '../steps.ts';

const Arguments = z.record(z.string(), z.unknown());
const NOTES =
  'Made by patchdesk from the calls that passed its meter, one step for each request. Results are as the agent reported them ' +
  'to its model. Costs are estimates at the recorded price.';

/** An agent's attempt in the Agent Trajectory Interchange Format, version 1.8. */
export function toAtif(run: Run, attempt: Attempt, trajectory: Trajectory): object {
  const agent = run.policy.agent as AgentPolicy;
  const made = toSteps(attempt.calls, trajectory).flatMap((step) => [...givenSteps(step), agentStep(step)]);
  // The format wants a step, and an agent may have made no call.
  const steps = made.length > 0 ? made : [{ source: 'user', message: trajectory.request }];
  return {
    schema_version: 'ATIF-v1.8',
    session_id: run.id,
    trajectory_id: `${run.id}-${attempt.number}`,
    agent: {
      name: agent.preset?.name ?? agentName(agent),
      version: agent.preset?.version ?? 'unknown',
      model_name: run.model,
    },
    steps: steps.map((step, place) => ({ step_id: place + 1, ...step })),
    notes: NOTES,
    final_metrics: { ...totalsOf(attempt.calls), total_steps: steps.length },
    extra: { task: run.task.id, attempt: attempt.number, outcome: attempt.outcome, end: attempt.agent?.end },
  };
}

function givenSteps({ given, call }: Step): object[] {
  return given.map(({ role, text }) => ({
    timestamp: call.at,
    source: role === 'user' ? 'user' : 'system',
    message: text,
  }));
}

function agentStep({ number, call, text, thinking, actions, others }: Step): object {
  const idOf = ({ call }: Action, place: number): string | undefined =>
    call && (call.id || `call-${number}-${place + 1}`);
  const calls = actions.flatMap((action, place) =>
    action.call
      ? { tool_call_id: idOf(action, place), function_name: action.tool, arguments: toArguments(action.call.arguments) }
      : [],
  );
  const results = actions.flatMap((action, place) =>
    action.result === null ? [] : { source_call_id: idOf(action, place), content: action.result },
  );
  return {
    timestamp: call.at,
    source: 'agent',
    message: text,
    ...(thinking && { reasoning_content: thinking }),
    ...(calls.length > 0 && { tool_calls: calls }),
    ...(results.length > 0 && { observation: { results } }),
    metrics: metricsOf([call, ...others.map((other) => other.call)]),
    llm_call_count: 1 + others.length,
    ...unlessEmpty('extra', {
      ...(call.reason !== 'answered' && { no_reply: call.reason }),
      ...unlessEmpty(
        'other_replies',
        others.map(({ call, text }) => ({ timestamp: call.at, reason: call.reason, text })),
      ),
    }),
  };
}

/** The format takes only an object, and a tool may take free text. */
function toArguments(text: string): object {
  return Arguments.safeParse(jsonIn(text)).data ?? (text ? { input: text } : {});
}

function metricsOf(calls: Call[]): object {
  const usages = calls.flatMap(({ usage }) => usage ?? []);
  const sum = (part: 'input' | 'output' | 'cached' | 'reasoning' | 'written'): number =>
    sumOf(usages, (usage) => usage[part] ?? 0);
  const usd = sumUsd(calls.map(({ chargedUsd }) => chargedUsd));
  return {
    ...(usages.length > 0 && {
      prompt_tokens: sum('input'),
      completion_tokens: sum('output'),
      cached_tokens: sum('cached'),
    }),
    ...(usd !== null && { cost_usd: Number(usd) }),
    ...unlessEmpty('extra', {
      ...(sum('reasoning') > 0 && { reasoning_tokens: sum('reasoning') }),
      ...(sum('written') > 0 && { cache_creation_input_tokens: sum('written') }),
    }),
  };
}

function totalsOf(calls: Call[]): object {
  const entries = Object.entries(metricsOf(calls));
  return Object.fromEntries(entries.map(([name, value]) => [name === 'extra' ? name : `total_${name}`, value]));
}
