import { toText } from '../json.ts';
import { LIMITS } from '../limits.ts';
import { collectProblem, EvidenceError, type Problem } from '../problems.ts';
import type { Source } from '../sources/source.ts';
import { HEADS_FOLDER, HEADS_LIST, parseHeadName } from './format.ts';

export interface HeadNames {
  /** The longest head of each chain. */
  newest: string[];
  /** Older heads that a merge brought along. The newest must extend them. */
  older: string[];
  /** Newest heads that the folder holds and the list lacks, as after a merge by copying. */
  unlisted: string[];
}

/** The heads that the list names, and those in the folder, if it can be listed. */
export async function findHeads(source: Source, problems: Problem[]): Promise<HeadNames> {
  const files = (await source.list?.(HEADS_FOLDER)) ?? [];
  const listed = new Set(await collectProblem('complete', problems, () => readList(source, files.length > 0)));
  const names = new Set([...listed, ...files.flatMap(({ name }) => /^(.*)\.json$/.exec(name)?.[1] ?? [])]);
  const parsed = [...names].sort().flatMap((name) => {
    const parts = parseHeadName(name);
    return parts ? [{ name, ...parts }] : [];
  });
  if (parsed.length > LIMITS.chains) {
    const detail = `There are more than the limit of ${LIMITS.chains} heads.`;
    problems.push({ question: 'complete', code: 'too-large', file: HEADS_LIST, detail });
    return { newest: [], older: [], unlisted: [] };
  }
  const byChain = new Map(parsed.toSorted((a, b) => a.entries - b.entries).map(({ chain, name }) => [chain, name]));
  const newest = [...byChain.values()].sort();
  return {
    newest,
    older: parsed.filter(({ chain, name }) => byChain.get(chain) !== name).map(({ name }) => name),
    unlisted: newest.filter((name) => !listed.has(name)),
  };
}

async function readList(source: Source, hasHeads: boolean): Promise<string[]> {
  const result = await source.read(HEADS_LIST, { limit: LIMITS.smallFileBytes });
  if (result.kind === 'failed') throw new EvidenceError(result.code, HEADS_LIST, result.detail);
  if (result.kind === 'missing') throw new EvidenceError('missing', HEADS_LIST, 'The list of heads is missing.');
  const lines = toText(result.bytes, HEADS_LIST).split(/\r?\n/);
  if (lines.pop() === '' && (lines.length > 0 || !hasHeads) && lines.every(parseHeadName)) return lines;
  throw new EvidenceError('malformed', HEADS_LIST, 'It must hold the name of one head on each line.');
}

export function formatHeadsList(names: string[]): string {
  return names
    .toSorted()
    .map((name) => `${name}\n`)
    .join('');
}
