import { hash } from 'node:crypto';
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import type { ChainStart } from '../../../../shared/evidence/index/append.ts';
import { parseHeadName } from '../../../../shared/evidence/index/format.ts';
import { checkHistory } from '../../../../shared/evidence/index/history.ts';
import type { EvidenceIndex } from '../../../../shared/evidence/index/open.ts';
import { randomHex, type Signer } from '../../../../shared/evidence/signature.ts';
import type { Source } from '../../../../shared/evidence/sources/source.ts';
import type { Workspace } from '../../system/workspace.ts';

export function newChainId(signer: Signer): string {
  return signer.fingerprint.slice(0, 8) + randomHex(4);
}

/** The file in which this workspace remembers the last head that it wrote to this folder with this key. */
export function lastHeadPath({ state, evidence }: Workspace, signer: Signer): string {
  const real = (path: string): string => (existsSync(path) ? realpathSync(path) : path);
  const writer = JSON.stringify([hostname(), real(state), real(evidence), signer.fingerprint]);
  return join(state, 'chains', hash('sha256', writer).slice(0, 32));
}

/**
 * A chain has one writer, so that no merge ever meets two versions of it. A clone, a copied workspace, and a folder
 * that git has taken back to an earlier state each begin a chain of their own.
 */
export async function findOwnChain(
  memory: string,
  source: Source,
  index: EvidenceIndex,
  signer: Signer,
): Promise<ChainStart> {
  const remembered = existsSync(memory) ? readFileSync(memory, 'utf8').trim() : '';
  const chain = index.chains.find(({ head }) => head.chain === parseHeadName(remembered)?.chain);
  const isOwn = chain?.signer === signer.fingerprint && (await checkHistory(source, index, [remembered])).length === 0;
  return chain && isOwn ? { chain, source } : { id: newChainId(signer) };
}
