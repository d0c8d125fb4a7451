import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderSource } from '../../../runner/src/publish/folder.ts';
import { parseSigner } from '../../../runner/src/publish/keys.ts';
import type { ListedRun } from '../../../shared/evidence/index/format.ts';
import { openIndex } from '../../../shared/evidence/index/open.ts';
import type { RunSummary } from '../../../shared/formats/run.ts';
import { scratch } from '../../support/cli.ts';

/** Names the workspace that the set-up made. Set it yourself to keep one workspace over several test runs. */
export const FIXTURE_VARIABLE = 'PATCHDESK_BROWSER_FIXTURE';

export type Fixture = Awaited<ReturnType<typeof openFixture>>;

export async function openFixture(folder: string) {
  const evidence = join(folder, 'evidence');
  const seed = readFileSync(join(folder, 'seed'), 'utf8');
  const runs = [...(await (await openIndex(folderSource(evidence))).loadAll()).runs.values()];
  return {
    folder,
    evidence,
    site: join(folder, 'site'),
    seed,
    signer: parseSigner(seed, 'seed'),
    runs,
    /** The newest run with these facts. */
    run(facts: Partial<RunSummary>): ListedRun & { bundle: string } {
      const fits = ({ summary }: ListedRun) =>
        Object.entries(facts).every(([name, value]) => summary[name as keyof RunSummary] === value);
      const found = runs.find(fits);
      if (!found) throw new Error(`The fixture has no run with ${JSON.stringify(facts)}.`);
      return { ...found, bundle: found.bundle ?? found.summary.id };
    },
    /** A copy of the evidence that a test may damage. */
    copyEvidence(): string {
      const copy = join(scratch(), 'evidence');
      cpSync(evidence, copy, { recursive: true });
      return copy;
    },
  };
}

export const CORRECTED = { task: 'cursor-pagination', origin: 'live', approach: 'correct' } as const;
export const FAILED = { task: 'link-header-pagination', origin: 'live', approach: 'single' } as const;
