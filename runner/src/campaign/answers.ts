import { LATEST_READER } from '../../../shared/derive/readers.ts';
import type { Approach, Origin, Policy } from '../../../shared/formats/run.ts';
import { withJournal } from '../journal/journal.ts';
import { CampaignSettings } from '../journal/records.ts';
import type { Order } from '../repairers/proposer.ts';
import type { SandboxOptions } from '../sandbox/open.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { Workspace } from '../system/workspace.ts';
import type { CampaignResult } from './result.ts';
import { runCampaigns } from './start.ts';

export interface AnswerCampaign {
  workspace: Workspace;
  sandbox: Sandbox;
  /** Never `live`: that is kept for replies that this runner got from a model. */
  origin: Exclude<Origin, 'live'>;
  orders: Required<Order>[];
  /** How several answers of one run are taken. By default, each after the first is a correction. */
  approach?: Approach;
  maxSeconds?: number;
  wholeSuite?: number;
  analysisSeconds?: number;
  /** For `resume` to open the same sandbox. */
  sandboxOptions?: SandboxOptions;
  signal?: AbortSignal;
}

/** `most` is the most answers that any run has. */
export function policyOfAnswers(approach: Approach, most: number): Policy {
  return {
    approach,
    samples: approach === 'sample' ? most : 1,
    corrections: approach === 'correct' ? most - 1 : 0,
    feedback: 'exceptions',
    ...{ maxOutputTokens: null, temperature: null, thinking: null, timeoutSeconds: null },
    // No prompt was sent, but a policy must name one. Comparisons would take another number for a difference.
    prompt: 1,
    reader: LATEST_READER,
  };
}

/** Checks answers that are already at hand, as a campaign of their own, and leaves their runs in the outbox. */
export async function recordAnswers(recording: AnswerCampaign): Promise<CampaignResult> {
  const { workspace, sandbox, origin, orders, signal, wholeSuite, analysisSeconds } = recording;
  const most = orders.reduce((count, { answers }) => Math.max(count, answers.length), 1);
  const approach = recording.approach ?? (most > 1 ? 'correct' : 'single');
  const settings = CampaignSettings.parse({
    origin,
    policy: {
      ...policyOfAnswers(approach, most),
      ...(wholeSuite && { wholeSuite }),
      ...(analysisSeconds && { analysisSeconds }),
    },
    caps: { usd: null, calls: null, tokens: null, seconds: recording.maxSeconds ?? null },
    calling: null,
    sandbox: recording.sandboxOptions ?? {},
  } satisfies CampaignSettings);
  const [result] = await withJournal(workspace, (journal) =>
    runCampaigns({ workspace, journal, sandbox, signal }, [{ settings, connection: null, orders }]),
  );
  return result as CampaignResult;
}
