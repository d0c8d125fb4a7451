import { sha256 } from '../../digest.ts';
import { collectProblem, EvidenceError, type Problem } from '../problems.ts';
import type { Source } from '../sources/source.ts';
import { readSegmentLines } from './chain.ts';
import { HEADS_LIST, headPath, parseHeadName } from './format.ts';
import type { EvidenceIndex } from './open.ts';

/** Checks that the index extends each of the heads that were seen earlier. */
export async function checkHistory(
  source: Source,
  index: EvidenceIndex,
  earlier: readonly string[],
): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const name of earlier) await collectProblem('complete', problems, () => assertExtends(source, index, name));
  return problems;
}

/**
 * An earlier head's last segment is the beginning of a present one, and each segment names the one before it.
 * So one digest of that beginning covers all the history up to that point.
 */
async function assertExtends(source: Source, index: EvidenceIndex, name: string): Promise<void> {
  const earlier = parseHeadName(name);
  if (!earlier) throw new EvidenceError('malformed', name, 'It is not the name of a head.');
  const chain = index.chains.find(({ head }) => head.chain === earlier.chain);
  if (!chain) {
    // A head or a list that cannot be read is a problem of its own, and shows nothing about the history.
    const isUnread = index.problems.some(({ code, file }) =>
      file === HEADS_LIST ? code !== 'missing' : file.includes(earlier.chain),
    );
    if (isUnread) throw new EvidenceError('not-loaded', HEADS_LIST, `The chain of head ${name} could not be loaded.`);
    throw new EvidenceError('rewritten', HEADS_LIST, `The chain of the earlier head ${name} is gone.`);
  }
  if (chain.name === name) return;
  let left = earlier.entries;
  for (const [position, { entries }] of chain.head.segments.entries()) {
    if (left <= entries) {
      const lines = (await readSegmentLines(source, chain, position)).lines.slice(0, left + 1);
      if ((await sha256(`${lines.join('\n')}\n`)) === earlier.tip) return;
      throw new EvidenceError('rewritten', headPath(chain.name), `Its history differs from that of head ${name}.`);
    }
    left -= entries;
  }
  throw new EvidenceError('rewritten', headPath(chain.name), `It has fewer entries than the earlier head ${name}.`);
}
