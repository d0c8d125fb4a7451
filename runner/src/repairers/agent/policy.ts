import { AGENT_PROMPT } from '../../../../shared/derive/agent/request.ts';
import type { AgentPolicy } from '../../../../shared/formats/agent.ts';
import { PRESET_COMMAND, presetNamed } from '../../sandbox/agent/presets.ts';
import { InputError } from '../../system/errors.ts';

export const DEFAULT_RUN_CALLS = 250;
export const DEFAULT_RUN_SECONDS = 1800;

export interface AgentFlags {
  agent?: string;
  agentImage?: string;
  agentBase?: string;
  maxRunCalls?: number;
  maxRunUsd?: string;
  maxRunSeconds?: number;
}

/** `undefined` where the flags name no agent. */
export function toAgentPolicy(flags: AgentFlags): AgentPolicy | undefined {
  const { agent, agentImage: image, agentBase: base } = flags;
  if (agent === undefined) {
    if ((image ?? base ?? flags.maxRunCalls ?? flags.maxRunUsd ?? flags.maxRunSeconds) === undefined) return undefined;
    throw new InputError('--agent-image, --agent-base and the --max-run flags need --agent.');
  }
  const name = agent.trim();
  if (name === '') throw new InputError('--agent is empty. Give a preset, such as mini-swe-agent, or a shell command.');
  const preset = presetNamed(name);
  if (base !== undefined && !preset)
    throw new InputError('--agent-base is for a preset. For a command, use --agent-image.');
  return {
    command: preset ? [PRESET_COMMAND, ...(preset.flags ?? [])].join(' ') : agent,
    ...(preset && { preset: { name, version: preset.version, ...(base && { base }) } }),
    ...(image && { image }),
    prompt: AGENT_PROMPT,
    limits: {
      calls: flags.maxRunCalls ?? DEFAULT_RUN_CALLS,
      usd: flags.maxRunUsd ?? null,
      seconds: flags.maxRunSeconds ?? DEFAULT_RUN_SECONDS,
    },
  };
}
