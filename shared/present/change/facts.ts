import type { Change } from '../../formats/change.ts';
import { COMMAND } from '../../judge/gate/ids.ts';
import { plural } from '../../text.ts';
import { SUITE_WITNESS } from '../labels.ts';
import { reasonLabel } from '../reasons.ts';
import { type Failure, mainTry, uncountedTests } from './tests.ts';

/** What was gated and how, as labelled texts. */
export function changeFacts(change: Change): [string, string][] {
  const { repository, base, head, suite, exclude, runtime, tries } = change;
  const { sandbox, image, imageDigest } = runtime;
  const installed = suite.environment.install?.length ? ', with the packages installed' : '';
  const parts = tries.find(({ shards }) => shards)?.shards;
  const facts: [string, string | undefined | false][] = [
    ['Repository', repository],
    ['Base', base],
    ['Head', head ?? 'uncommitted changes'],
    ['Package', suite.folder],
    ['Command', suite.command],
    ['Only', suite.only?.join(', ')],
    ['Left out', exclude?.join(', ')],
    ['Sandbox', sandbox === 'host' ? "none: the user's own interpreter and packages" : sandbox],
    ['Image', image && `${image}${installed}${imageDigest ? ` (${imageDigest.slice(0, 19)})` : ''}`],
    ['Witness', witnessOf(change)],
    ['Split', parts !== undefined && `into ${parts} parts, so a test that spoils one of another part goes unseen`],
    ["The base's results", tries.some(({ cached }) => cached) && 'cached; --no-cache runs them again'],
  ];
  return facts.filter((fact): fact is [string, string] => Boolean(fact[1]));
}

export function witnessOf(change: Change): string {
  const isUnreported = change.checks.some(({ id }) => id === COMMAND) && mainTry(change, 'head')?.reporter === null;
  return isUnreported ? "the command's exit status" : SUITE_WITNESS;
}

/** What a reader should know of, besides the failures. Empty lists are left out. */
export function changeLists(change: Change): [string, string[]][] {
  const { findings, dependencies, testPaths } = change;
  const failing = uncountedTests(change).filter(({ reason }) => reason.endsWith('-failure'));
  const lists: [string, string[]][] = [
    ['Fixed: these fail on the old code', findings.fixed],
    ['Added: the old code lacks a name that these need', findings.added],
    ['Accepted, though the base wrote them otherwise', findings.accepted],
    ['Already failing, and allowed to', failing.map(({ id }) => id)],
    ['Flaky, so not counted', findings.flaky],
    ['No longer run', findings.removed],
    ['Changed tests, test data and settings', testPaths],
    [`Changed dependencies, ${dependencies?.installed ? 'installed' : 'not installed'}`, dependencies?.files ?? []],
  ];
  return lists.filter(([, items]) => items.length > 0);
}

const SAID: Record<string, string> = {
  'expectation-changed': "the base's version fails on the new code, and the change expects something else",
  'test-weakened': "the base's version fails on the new code, and the change's version is gone or would not notice",
  'already-failing': 'fails on the base too',
  'command-failed': 'it fails, though no failed test accounts for that',
};

/** A failure's subject and its cause, in a line. */
export function describeFailure({ ids, place, reason }: Failure): string {
  if (!place) return `${ids[0]}: ${SAID[reason] ?? reasonLabel(reason)}`;
  const count = ids.filter((id) => id !== place).length;
  const tests = count > 0 ? ` (${plural(count, 'test')})` : '';
  if (reason === 'already-failing')
    return `${place}: does not load, on the base or on the head, so its tests never ran`;
  const [subject, verb] = place === COMMAND ? ['The suite', 'does not run to its end'] : [place, 'does not load'];
  if (reason === 'expectation-changed') return `${subject}${tests}: the base's version ${verb} on the new code`;
  if (reason !== 'test-weakened') return `${subject}${tests}: ${verb}`;
  return `${subject}${tests}: the base's version ${verb} on the new code, and these tests are gone or would not notice`;
}
