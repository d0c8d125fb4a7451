import * as z from 'zod/mini';
import { ChangeOutcome } from '../../../shared/formats/change.ts';
import { Outcome } from '../../../shared/formats/result.ts';
import { Approach, Origin } from '../../../shared/formats/run.ts';
import { messageOf } from '../../../shared/text.ts';
import type { EvidenceStore } from '../../data/store.ts';
import { getChecks, getVerification, listChanges, listRuns, showChange, showRun } from './answers.ts';

interface ModelContext {
  registerTool(definition: object): Promise<void>;
}

interface Tool {
  name: string;
  description: string;
  inputSchema: object;
  answer(store: EvidenceStore, input: unknown): Promise<object>;
}

const paging = {
  offset: z._default(z.int().check(z.minimum(0)), 0),
  limit: z._default(z.int().check(z.minimum(1)).check(z.maximum(200)), 50),
};
const run = z.string().check(z.describe('The id of a bundle or of a run, as list_runs gives it'));

function tool<T>(
  name: string,
  description: string,
  schema: z.ZodMiniType<T>,
  answer: (store: EvidenceStore, input: T) => Promise<object>,
): Tool {
  const inputSchema = z.toJSONSchema(schema, { io: 'input' });
  return { name, description, inputSchema, answer: (store, input) => answer(store, schema.parse(input ?? {})) };
}

const TOOLS = [
  tool(
    'list_runs',
    'Lists repair runs from the signed index, newest first. Runs of origin reference or scripted are no model’s work.',
    z.object({
      q: z.optional(z.string()).check(z.describe('Words to search for')),
      task: z.optional(z.string()),
      model: z.optional(z.string()),
      approach: z.optional(Approach),
      outcome: z.optional(Outcome),
      origin: z.optional(Origin),
      ...paging,
    }),
    (store, { offset, limit, ...filters }) => listRuns(store, filters as Record<string, string>, { offset, limit }),
  ),
  tool(
    'open_run',
    'Verifies one run, shows it on the page, and returns its request, outcome and attempts.',
    z.object({ run }),
    (store, input) => showRun(store, input.run),
  ),
  tool(
    'get_checks',
    'Returns each check of one attempt with its status, input, and expected and observed values.',
    z.object({
      run,
      attempt: z
        .optional(z.int().check(z.minimum(0)))
        .check(z.describe('0 is the starting code. Default: the selected one')),
      ...paging,
    }),
    (store, input) => getChecks(store, input.run, input.attempt, input),
  ),
  tool(
    'list_changes',
    'Lists gated changes to repositories, newest first. They are no model’s runs.',
    z.object({
      q: z.optional(z.string()).check(z.describe('Words to search for, or the start of a commit')),
      repository: z.optional(z.string()),
      author: z.optional(z.string()),
      outcome: z.optional(ChangeOutcome),
      ...paging,
    }),
    (store, { offset, limit, ...filters }) => listChanges(store, filters as Record<string, string>, { offset, limit }),
  ),
  tool(
    'open_change',
    'Verifies one gated change, shows it on the page, and returns its outcome and the tests that it fixed or broke.',
    z.object({ change: z.string().check(z.describe('The id of a bundle or of a change, as list_changes gives it')) }),
    (store, input) => showChange(store, input.change),
  ),
  tool(
    'get_verification',
    'Verifies one run or change, and answers apart whether it is intact, bound, recomputed, signed and complete.',
    z.object({ run }),
    (store, input) => getVerification(store, input.run),
  ),
];

/** Offers a browser's agent the data that a person sees, through WebMCP. No tool pins a key or changes a record. */
export async function registerTools(currentStore: () => Promise<EvidenceStore>): Promise<void> {
  const { modelContext } = document as Document & { modelContext?: ModelContext };
  for (const { answer, ...definition } of TOOLS) {
    await modelContext?.registerTool({
      ...definition,
      annotations: { readOnlyHint: true, untrustedContentHint: true },
      async execute(input: unknown): Promise<object> {
        try {
          return await answer(await currentStore(), input);
        } catch (error) {
          if (!(error instanceof z.core.$ZodError)) return { error: messageOf(error) };
          return { error: error.issues.map(({ path, message }) => `At ${path.join('.')}: ${message}`).join('\n') };
        }
      },
    });
  }
}
