import * as z from 'zod/mini';
import { sumOf } from '../../collections.ts';
import { type AgentPolicy, agentName, type Trajectory } from '../../formats/agent.ts';
import type { Attempt, Call, Run } from '../../formats/run.ts';
import { sumUsd } from '../../money.ts';
import { jsonIn } from '../../text.ts';
import { type Action, type Step, toSteps } from '../steps.ts';

const Arguments = z.record(z.string(), z.unknown());
const NOTES =
  'Made by patchdesk from the calls that passed its meter, one step for each. Results are as the agent reported them ' +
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

function agentStep({ number, call, text, thinking, actions }: Step): object {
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
    metrics: metricsOf(call),
    llm_call_count: 1,
    ...(call.reason !== 'answered' && { extra: { no_reply: call.reason } }),
  };
}

/** The format takes only an object, and a tool may take free text. */
function toArguments(text: string): object {
  return Arguments.safeParse(jsonIn(text)).data ?? (text ? { input: text } : {});
}

function metricsOf({ usage, chargedUsd }: Call): object {
  const extra = {
    ...(usage?.reasoning && { reasoning_tokens: usage.reasoning }),
    ...(usage?.written && { cache_creation_input_tokens: usage.written }),
  };
  return {
    ...(usage && { prompt_tokens: usage.input, completion_tokens: usage.output, cached_tokens: usage.cached ?? 0 }),
    ...(chargedUsd !== null && { cost_usd: Number(chargedUsd) }),
    ...(Object.keys(extra).length > 0 && { extra }),
  };
}

function totalsOf(calls: Call[]): object {
  const usages = calls.flatMap(({ usage }) => usage ?? []);
  const usd = sumUsd(calls.map(({ chargedUsd }) => chargedUsd));
  return {
    ...(usages.length > 0 && {
      total_prompt_tokens: sumOf(usages, ({ input }) => input),
      total_completion_tokens: sumOf(usages, ({ output }) => output),
      total_cached_tokens: sumOf(usages, ({ cached }) => cached ?? 0),
    }),
    ...(usd !== null && { total_cost_usd: Number(usd) }),
  };
}
