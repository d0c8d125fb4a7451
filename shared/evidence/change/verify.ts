import { isSameJson } from '../../digest.ts';
import { type Change, GATE_RULES } from '../../formats/change.ts';
import { baselineOfChange } from '../../judge/analysis/baseline.ts';
import { judgeChange } from '../../judge/gate/verdict.ts';
import { findUnpatchedFile, splitPatch } from '../../judge/suite/patch.ts';
import { excerpt } from '../../text.ts';
import { findAnalysisMismatch } from '../analysis.ts';
import { CHANGE, ChangeFile, type ChangeManifest, HIDDEN, HiddenChangeFile, MANIFEST } from '../bundle/format.ts';
import { requireFile } from '../bundle/unpack.ts';
import type { Listed } from '../index/format.ts';
import { readJson } from '../json.ts';
import { EvidenceError, type Problem } from '../problems.ts';
import type { BundleReport } from '../reports.ts';
import { MOVED, mapSaid, SEALED } from './said.ts';
import { summarizeChange } from './summary.ts';

/** Reads a change out of files that have verified against the manifest, and judges its tries again. */
export function checkChange(
  { predicate }: ChangeManifest,
  files: Map<string, Uint8Array>,
  listed?: Listed['summary'],
): Pick<BundleReport, 'change' | 'checks' | 'problems'> {
  const { change, isWhole } = joinSaid(readChange(files), files.get(HIDDEN));
  const problems: Problem[] = [];
  const report = (question: Problem['question'], code: Problem['code'], detail: string | null, file = CHANGE): void => {
    if (detail) problems.push({ question, code, file, detail });
  };
  if (predicate.change !== change.id) report('bound', 'unbound', 'It names another change.', MANIFEST);
  if (!isWhole) report('bound', 'unbound', `It does not fill exactly the gaps of ${CHANGE}.`, HIDDEN);
  report('bound', 'unbound', guarded(change, findDiffMismatch));
  report('verdicts', 'wrong-verdict', guarded(change, findVerdictMismatch));
  report('verdicts', 'wrong-verdict', guarded(change, findStatusMismatch));
  if (listed && !isSameJson(listed, summarizeChange(change)))
    report('verdicts', 'wrong-summary', 'The summary in the index is not the summary of this change.');
  return { change, checks: { recomputed: change.checks.length, withheld: 0 }, problems };
}

function readChange(files: Map<string, Uint8Array>): Change {
  const { format: _format, ...change } = readJson(ChangeFile, requireFile(files, CHANGE), CHANGE);
  if (change.rules !== GATE_RULES)
    throw new EvidenceError('malformed', CHANGE, `It names rules ${change.rules}, which judged only runs of format 2.`);
  return change;
}

/** The hidden file can fill only what no verdict rests on, so a sealed change is judged as fully as an open one. */
function joinSaid(shown: Change, bytes?: Uint8Array): { change: Change; isWhole: boolean } {
  const hidden = bytes && readJson(HiddenChangeFile, bytes, HIDDEN);
  const gaps: string[] = [];
  const change = mapSaid(shown, (text, place) => {
    if (text !== MOVED) return text;
    gaps.push(place);
    return hidden?.said[place] ?? SEALED;
  });
  const isWhole = !hidden || (hidden.change === shown.id && isSameJson(Object.keys(hidden.said).sort(), gaps.sort()));
  return { change, isWhole };
}

/** A forged record can hold anything, such as a tree with no try. */
function guarded(change: Change, find: (change: Change) => string | null): string | null {
  try {
    return find(change);
  } catch (error) {
    return `It cannot be judged (${excerpt(String(error), 200)}).`;
  }
}

function findDiffMismatch({ diff: { patch, before, after } }: Change): string | null {
  const touched = new Set(splitPatch(patch).map(({ from }) => from));
  const path =
    Object.keys(before).find((each) => !touched.has(each)) ??
    findUnpatchedFile({ rule: 'patch', files: after, change: { patch, before } });
  return path === undefined ? null : `It has a text of ${excerpt(path, 200)} that its patch does not give.`;
}

function findVerdictMismatch(change: Change): string | null {
  const { findings, checks } = judgeChange(change);
  if (!isSameJson(findings, change.findings)) {
    const { outcome, reason } = change.findings;
    return `It says ${outcome} (${reason}), with lists of tests; its tries give ${findings.outcome} (${findings.reason}), or other lists.`;
  }
  return isSameJson(checks, change.checks) ? null : 'It has statuses of tests that its tries do not give.';
}

function findStatusMismatch(change: Change): string | null {
  const { analysis, findings, diff, testPaths } = change;
  const mismatch =
    analysis && findAnalysisMismatch(analysis, baselineOfChange(change, findings), diff.patch, testPaths);
  return mismatch ? `It ${mismatch}.` : null;
}
