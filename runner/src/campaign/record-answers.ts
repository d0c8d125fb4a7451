import type { Approach, Origin } from '../../../shared/formats/run.ts';
import { withJournal } from '../journal/journal.ts';
import { Settings } from '../journal/records.ts';
import type { SandboxOptions } from '../sandbox/open.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { Workspace } from '../workspace.ts';
import type { Order } from './plan.ts';
import { PROMPT_VERSION } from './prompt.ts';
import type { CampaignResult } from './result.ts';
import { runCampaign } from './start.ts';

export interface Recording {
  workspace: Workspace;
  sandbox: Sandbox;
  /** Never `live`: that is kept for replies that this runner got from a model. */
  origin: Exclude<Origin, 'live'>;
  orders: Required<Order>[];
  /** How several answers of one run are taken. By default, each after the first is a correction. */
  approach?: Approach;
  maxSeconds?: number;
  /** For `resume` to open the same sandbox. */
  sandboxOptions?: SandboxOptions;
  signal?: AbortSignal;
}

/** Checks answers that are already at hand, as a campaign of their own, and leaves their runs in the outbox. */
export function recordAnswers(recording: Recording): Promise<CampaignResult> {
  const { workspace, sandbox, origin, orders, signal } = recording;
  const most = orders.reduce((count, { answers }) => Math.max(count, answers.length), 1);
  const approach = recording.approach ?? (most > 1 ? 'correct' : 'single');
  const settings = Settings.parse({
    origin,
    policy: {
      approach,
      samples: approach === 'sample' ? most : 1,
      corrections: approach === 'correct' ? most - 1 : 0,
      feedback: 'exceptions',
      ...{ maxOutputTokens: null, temperature: null, thinking: null, timeoutSeconds: null },
      prompt: PROMPT_VERSION,
    },
    caps: { usd: null, calls: null, tokens: null, seconds: recording.maxSeconds ?? null },
    calling: null,
    sandbox: recording.sandboxOptions ?? {},
  } satisfies Settings);
  return withJournal(workspace, (journal) =>
    runCampaign({ workspace, journal, sandbox, connection: null, signal }, settings, orders),
  );
}
