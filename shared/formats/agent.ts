import * as z from 'zod/mini';
import { Count, Digest, NonNegative, PositiveInt, Reason, Usd } from './common.ts';

/** Which agent repairs, and the limits of each of its runs. */
export const AgentPolicy = z.strictObject({
  /** A shell command, run at the root of the project's copy. */
  command: z.string(),
  /** The agent that patchdesk installed. Absent for a command of the user's. */
  preset: z.optional(z.strictObject({ name: z.string(), version: z.string(), base: z.optional(z.string()) })),
  /** Absent means the task's own image. */
  image: z.optional(z.string()),
  /** The version of the words in its request. */
  prompt: PositiveInt,
  limits: z.strictObject({ calls: PositiveInt, usd: z.nullable(Usd), seconds: z.number().check(z.positive()) }),
});
export type AgentPolicy = z.infer<typeof AgentPolicy>;

/** How an agent's work on one attempt went. It holds none of the agent's words, so sealing leaves it. */
export const AgentSession = z.strictObject({
  /** `agent-finished`, or what ended it: a fault of its own, a limit, or a stop of the campaign. */
  end: Reason,
  exitCode: z.optional(z.int()),
  /** `null` when the runner died first. */
  ms: z.nullable(NonNegative),
  image: z.string(),
  imageDigest: z.string(),
  /** For a preset: the digest of the list of its installed packages. */
  packages: z.optional(Digest),
});
export type AgentSession = z.infer<typeof AgentSession>;

/** Places in `Trajectory.bodies`, in order, as numbers and ranges: `0-37,40`. */
const Places = z.string().check(z.regex(/^\d{1,7}([-,]\d{1,7})*$/));

const Counted = z.array(z.strictObject({ message: z.string(), count: Count }));

/** All that passed between an agent and its model in one attempt. `shared/derive/agent/trajectory.ts` reads it. */
export const Trajectory = z.strictObject({
  /** The text of the file that `PATCHDESK_REQUEST` named. */
  request: z.string(),
  /** The JSON text of each distinct message, and of each distinct request without its messages. */
  bodies: z.array(z.string()),
  /** One for each of the attempt's calls, in the same order. */
  calls: z.array(
    z.strictObject({
      id: PositiveInt,
      /** The request without its messages, and then the messages. */
      request: Places,
      /** The response's body. A stream is kept with its pieces joined. `null` if none came. */
      reply: z.nullable(z.string()),
    }),
  ),
  /** Requests that the runner turned away and never sent, counted by what it answered. */
  refused: Counted,
  /** What the runner took out of requests that it sent, counted by request. */
  removed: z.optional(Counted),
  /** Changed paths that the task does not let a repair change. They are no part of the proposal. */
  setAside: z.array(z.string()),
  /** The end of what the agent printed. */
  log: z.string(),
});
export type Trajectory = z.infer<typeof Trajectory>;

/** How lists and reports name an agent. */
export function agentName({ preset, command }: AgentPolicy): string {
  return preset ? `${preset.name} ${preset.version}` : command.replace(/\s+/g, ' ').slice(0, 80);
}
