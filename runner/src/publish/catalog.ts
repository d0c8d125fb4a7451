import { join } from 'node:path';
import { signBundle } from '../../../shared/evidence/bundle/pack.ts';
import { verifyBundle } from '../../../shared/evidence/bundle/verify.ts';
import { byFinish, HEADS_LIST, hasFiles, type RunState } from '../../../shared/evidence/index/format.ts';
import { openIndex } from '../../../shared/evidence/index/open.ts';
import type { BundleReport } from '../../../shared/evidence/reports.ts';
import type { Signer } from '../../../shared/evidence/signature.ts';
import type { Plan, Run, RunSummary } from '../../../shared/formats/run.ts';
import { InputError } from '../system/errors.ts';
import { notify } from '../system/events.ts';
import type { Workspace } from '../system/workspace.ts';
import { sealingOf } from './append/entries.ts';
import { folderSource } from './folder.ts';
import { disposableSigner, loadSigner } from './keys.ts';
import { openOutbox } from './outbox.ts';
import { verifyFiles } from './packed.ts';

export interface CatalogRun {
  summary: RunSummary;
  /** `null` for another workspace's run whose files were never published. */
  bundle: string | null;
  state: RunState;
  reason?: string;
}

/** Every campaign and run that this workspace made or that its evidence folder lists, oldest first. */
export interface Catalog {
  plans: Plan[];
  runs: CatalogRun[];
  /** By the beginning of a run's id or its bundle's. */
  findRun(prefix: string): CatalogRun;
  /** The whole run where this workspace made it, sealed parts included. */
  readRun(run: CatalogRun): Promise<Run>;
  /** A signed bundle that verifies on its own. What is sealed in the evidence folder is sealed in the zip. */
  zipRun(run: CatalogRun): Promise<Uint8Array>;
}

export async function openCatalog(workspace: Workspace): Promise<Catalog> {
  const outbox = openOutbox(workspace);
  const source = folderSource(workspace.evidence);
  const index = await (await openIndex(source)).loadAll();
  const fault = index.problems.find(({ file }) => file !== HEADS_LIST);
  if (fault)
    notify(`${join(workspace.evidence, fault.file)}: ${fault.detail} Runs may be missing; see patchdesk verify.`);

  const plans = new Map([...index.plans, ...outbox.plans.all().map(({ plan }) => [plan.id, plan] as const)]);
  const byId = new Map<string, CatalogRun>(index.runs);
  for (const id of outbox.runs.names()) {
    const listed = index.runs.get(id);
    if (listed?.bundle) continue;
    const { summary, bundle, hold } = outbox.runs.read(id);
    byId.set(id, {
      summary,
      bundle,
      state: listed?.state ?? 'unpublished',
      reason: listed?.reason ?? hold ?? undefined,
    });
  }
  const runs = [...byId.values()].sort(byFinish);

  const fromOutbox = async (id: string, signer: Signer, isSealed: boolean): Promise<BundleReport> => {
    const packed = outbox.readBundle(outbox.runs.read(id));
    return assertVerified(
      await verifyFiles(packed.bundle, signBundle(packed, signer, isSealed)),
      outbox.runs.pathOf(id),
    );
  };
  const fromEvidence = async ({ summary, state, reason }: CatalogRun): Promise<BundleReport> => {
    const listed = index.runs.get(summary.id);
    if (!listed || !hasFiles(listed))
      throw new InputError(`Run ${summary.id} is ${state}, and has no files here. ${reason}`);
    return assertVerified(await verifyBundle(source, listed.bundle, { listed, index }), workspace.evidence);
  };
  return {
    plans: [...plans.values()].sort((a, b) => a.createdAt.localeCompare(b.createdAt)),
    runs,
    findRun: (prefix) => byId.get(prefix) ?? findByPrefix(runs, prefix),
    async readRun(run) {
      const { id } = run.summary;
      const report = await (outbox.hasRun(id) ? fromOutbox(id, disposableSigner(), false) : fromEvidence(run));
      return report.run as Run;
    },
    async zipRun(run) {
      const { id, contract } = run.summary;
      const { toZip } = await import('../../../shared/evidence/bundle/zip.ts');
      const isOwn = outbox.hasRun(id) && (run.state === 'unpublished' || run.state === 'private');
      if (!isOwn) return toZip(await fromEvidence(run));
      const { hold } = outbox.runs.read(id);
      if (hold) throw new InputError(`Run ${id} is held back, so it makes no zip. ${hold}`);
      return toZip(await fromOutbox(id, loadSigner(), sealingOf(index).sealed.has(contract)));
    },
  };
}

function assertVerified(report: BundleReport, place: string): BundleReport {
  const [problem] = report.problems;
  if (problem) throw new InputError(`${place}: the run does not verify. ${problem.file}: ${problem.detail}`);
  return report;
}

function findByPrefix(runs: CatalogRun[], name: string): CatalogRun {
  // A bundle is often named by its folder, as the shell completes it.
  const prefix = /([0-9a-f]{64})[\\/]?$/.exec(name)?.[1] ?? name;
  const found = prefix
    ? runs.filter(({ summary, bundle }) => summary.id.startsWith(prefix) || bundle?.startsWith(prefix))
    : [];
  const [first] = found;
  if (!first)
    throw new InputError(`No run or bundle has an id that begins with "${name}". List them with patchdesk status.`);
  if (found.length === 1) return first;
  const some = found.slice(0, 3).map(({ summary }) => summary.id);
  throw new InputError(`"${name}" fits ${found.length} runs, such as ${some.join(', ')}. Give more of the id.`);
}
