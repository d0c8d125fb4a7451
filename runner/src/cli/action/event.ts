import * as z from 'zod/mini';
import { jsonIn } from '../../../../shared/text.ts';
import { InputError } from '../../system/errors.ts';
import { readText } from '../../system/text.ts';

const Commit = z.string().check(z.regex(/^[0-9a-f]{40,64}$/));
const Label = z.object({ name: z.string() });
export const Labels = z._default(z.array(Label), []);

/** The parts of GitHub's payloads that the action reads. */
const Payload = z.partial(
  z.object({
    action: z.string(),
    label: Label,
    sender: z.object({ type: z.optional(z.string()) }),
    repository: z.object({ default_branch: z.optional(z.string()) }),
    pull_request: z.object({
      title: z.optional(z.string()),
      user: z.nullish(z.object({ login: z.string() })),
      labels: Labels,
      base: z.object({ sha: Commit, ref: z.optional(z.string()) }),
      head: z.object({ sha: Commit }),
    }),
    merge_group: z.object({ base_sha: Commit, head_sha: Commit, head_ref: z.optional(z.string()) }),
    before: Commit,
  }),
);

/** What started the job. */
export interface JobEvent extends z.infer<typeof Payload> {
  name: string;
  sha: string;
}

export function readEvent(): JobEvent {
  const { GITHUB_EVENT_NAME: name, GITHUB_EVENT_PATH: path, GITHUB_SHA: sha } = process.env;
  if (!name || !path || !sha) throw new InputError('This runs as a step of GitHub Actions. Use patchdesk check.');
  if (name === 'pull_request_target')
    throw new InputError('On pull_request_target the job has secrets, and lacks the change. Use pull_request.');
  const { data, error } = Payload.safeParse(jsonIn(readText(path)));
  if (data) return { ...data, name, sha };
  throw new InputError(`The payload of this ${name} event has no usable ${error.issues[0]?.path.join('.') || 'JSON'}.`);
}

/** One of action.yml's inputs. `undefined` where it is empty. */
export function input(name: string): string | undefined {
  return process.env[`INPUT_${name.toUpperCase().replaceAll('-', '_')}`]?.trim() || undefined;
}

export function booleanInput(name: string): boolean {
  const value = input(name)?.toLowerCase() ?? 'false';
  if (value === 'true' || value === 'false') return value === 'true';
  throw new InputError(`The input ${name} is "${input(name)}". Give it true or false.`);
}

export function secondsInput(name: string): number | undefined {
  const value = input(name);
  if (value === undefined || /^\d+(\.\d+)?$/.test(value)) return value === undefined ? undefined : Number(value);
  throw new InputError(`The input ${name} is "${value}". Give it a number of seconds.`);
}
