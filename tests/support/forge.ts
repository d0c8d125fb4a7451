import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { newChainId } from '../../runner/src/publish/append/own-chain.ts';
import { folderSource } from '../../runner/src/publish/folder.ts';
import { disposableSigner } from '../../runner/src/publish/keys.ts';
import { stoppingReason } from '../../shared/derive/policy.ts';
import { packRun, signBundle } from '../../shared/evidence/bundle/pack.ts';
import { verifyBundle } from '../../shared/evidence/bundle/verify.ts';
import { appendEntries } from '../../shared/evidence/index/append.ts';
import { readSegment } from '../../shared/evidence/index/chain.ts';
import { type Entry, HEADS_LIST } from '../../shared/evidence/index/format.ts';
import { openIndex } from '../../shared/evidence/index/open.ts';
import type { Signer } from '../../shared/evidence/signature.ts';
import type { Run } from '../../shared/formats/run.ts';
import { knownChecks } from '../../shared/formats/task.ts';
import { outcomeOf, selectAttempt } from '../../shared/judge/outcome.ts';
import { summarizeRun } from '../../shared/judge/summary.ts';

// Each function changes an evidence folder that a test made, as a thorough forger would: every digest is redone.

export const forger = disposableSigner();

export function flipByte(file: string, at?: number) {
  const bytes = readFileSync(file);
  const place = at ?? bytes.length >> 1;
  bytes[place] = (bytes[place] ?? 0) ^ 1;
  writeFileSync(file, bytes);
}

export function writeFiles(folder: string, files: Iterable<[string, string | Uint8Array]>) {
  for (const [path, content] of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

/** Replaces the index by one chain of changed entries. The operator's own key keeps the chain's id. */
export async function rewriteIndex(evidence: string, change: (entries: Entry[]) => Entry[], signer: Signer = forger) {
  const source = folderSource(evidence);
  const { chains } = await openIndex(source);
  const segments = chains.flatMap((chain) =>
    chain.head.segments.map((_, position) => readSegment(source, chain, position)),
  );
  const entries = change((await Promise.all(segments)).flat());
  const id = chains.find((chain) => chain.signer === signer.fingerprint)?.head.chain ?? newChainId(signer);
  const { chain, files } = await appendEntries({ id }, entries, signer, new Date().toISOString());
  for (const folder of ['heads', 'segments']) rmSync(join(evidence, 'index', folder), { recursive: true });
  writeFiles(evidence, [...files, [HEADS_LIST, `${chain.name}\n`]]);
  return chain.name;
}

/** Changes one unsealed run, and signs its new bundle, every other bundle and a new index. Gives the new bundle's id. */
export async function forgeRun(evidence: string, bundle: string, change: (run: Run) => void, signer: Signer = forger) {
  const source = folderSource(evidence);
  const run = structuredClone((await verifyBundle(source, bundle)).run as Run);
  change(run);
  const forged = await packRun(run);
  const summary = await summarizeRun(run);
  for (const listed of (await (await openIndex(source)).loadAll()).runs.values()) {
    if (!listed.bundle || listed.state === 'retracted') continue;
    const files = { 'manifest.json': readFileSync(join(evidence, listed.bundle, 'manifest.json'), 'utf8') };
    const signed = signBundle({ bundle: listed.bundle, files }, signer, listed.state === 'sealed');
    writeFiles(join(evidence, listed.bundle), Object.entries(signed));
  }
  rmSync(join(evidence, bundle), { recursive: true });
  writeFiles(join(evidence, forged.bundle), Object.entries(signBundle(forged, signer)));
  const replace = (entry: Entry) =>
    entry.kind === 'run' && entry.bundle === bundle ? { ...entry, bundle: forged.bundle, summary } : entry;
  await rewriteIndex(evidence, (entries) => entries.map(replace), signer);
  return forged.bundle;
}

/** For `forgeRun`: every check of every attempt passes, and the observations stay as they were. */
export function claimPassed(run: Run) {
  for (const attempt of run.attempts) {
    if (!attempt.execution) continue;
    attempt.execution.results = attempt.execution.results.map(({ id, observation }) => ({
      id,
      status: 'passed',
      reason: 'as-expected',
      observation,
    }));
    Object.assign(attempt, outcomeOf(attempt.execution));
  }
  endByPolicy(run);
}

/** Cuts the attempts where the policy now ends them, and gives the run their outcome. */
export function endByPolicy(run: Run) {
  const stops = run.attempts.map((attempt) => stoppingReason(run.policy, attempt, run.attempts.length));
  run.stop = stops.find(Boolean) as string;
  run.attempts.length = stops.indexOf(run.stop) + 1;
  run.outcome = selectAttempt(run.attempts).outcome;
}

/** For `forgeRun`: the observations are rewritten to what `call` checks expect, so the passes follow from them. */
export function inventObservations(run: Run) {
  claimPassed(run);
  const checks = new Map(knownChecks(run.task).map((check) => [check.id, check]));
  for (const result of run.attempts.flatMap(({ execution }) => execution?.results ?? [])) {
    const { returns = 'None', raises, message = '', exchange, sleeps, unchanged } = checks.get(result.id) ?? {};
    result.observation = {
      end: raises ? { kind: 'raised', phase: 'call', types: [raises], message } : { kind: 'returned', value: returns },
      calls: exchange?.map(({ call }) => call),
      sleeps,
      watched: unchanged?.map((name) => ({ name, before: 'None', after: 'None' })),
      ms: 1,
    };
  }
}

/** Removes a run's bundle and entries under the given key, and its line in the plan too if asked. */
export async function dropRun(evidence: string, bundle: string, signer: Signer, { fromPlan = false } = {}) {
  const id = (await (await openIndex(folderSource(evidence))).find(bundle))?.summary.id;
  rmSync(join(evidence, bundle), { recursive: true });
  const without = (entry: Entry): Entry[] => {
    if (entry.kind === 'run' && entry.bundle === bundle) return [];
    if (entry.kind !== 'plan' || !fromPlan) return [entry];
    return [{ ...entry, plan: { ...entry.plan, runs: entry.plan.runs.filter((run) => run.id !== id) } }];
  };
  return rewriteIndex(evidence, (entries) => entries.flatMap(without), signer);
}
