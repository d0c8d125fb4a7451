import { splitPatch } from '../../../shared/judge/suite/patch.ts';
import { plural } from '../../../shared/text.ts';
import { InputError } from '../system/errors.ts';
import { notify, terminal } from '../system/events.ts';
import type { Workspace } from '../system/workspace.ts';
import { openCatalog, readOwnGate } from './catalog.ts';
import { type Outbox, openOutbox, type StoredChange, type StoredRun } from './outbox.ts';

/** By this title alone the outbox of format 2 tells a gate of uncommitted work. */
const FORMAT_2_TITLE = 'Uncommitted changes';

/** The untracked files of a record of uncommitted work. `undefined` for any other record. */
export async function untrackedOf(outbox: Outbox, stored: StoredRun | StoredChange): Promise<string[] | undefined> {
  const { summary, untracked } = stored;
  if (untracked || !('contract' in summary) || summary.title !== FORMAT_2_TITLE) return untracked;
  const gate = await readOwnGate(outbox, summary.id);
  if (gate?.head !== null) return undefined;
  return splitPatch(gate.diff.patch).flatMap(({ from, to }) => (to && !from ? to : []));
}

/** Every file is named, however many there are: the one that is left out may be the private one. */
export function describeUntracked(untracked: string[]): string {
  if (untracked.length === 0) return 'It holds no untracked file.';
  return [`It holds ${plural(untracked.length, 'untracked file')}:`, ...untracked].join('\n  ');
}

export function announcePrivate(id: string, untracked: string[]): void {
  notify(`It is uncommitted work, so it stays private until: patchdesk publish --include ${id}`);
  notify(describeUntracked(untracked));
}

/** Lists the untracked files of each record that is named for publishing, asks a person if one is there, and returns the ids. */
export async function confirmIncluded(workspace: Workspace, names: string[], dryRun = false): Promise<Set<string>> {
  if (names.length === 0) return new Set();
  const [outbox, catalog] = [openOutbox(workspace), await openCatalog(workspace)];
  const ids = new Set(names.map((name) => catalog.find(name).summary.id));
  for (const id of ids) {
    const untracked = outbox.has(id) && (await untrackedOf(outbox, outbox.shelfOf(id).read(id)));
    if (!untracked) throw new InputError(`${id} is no uncommitted work of this folder. Leave out --include ${id}.`);
    notify(`Including ${id}. ${describeUntracked(untracked)}`);
    if (!dryRun && untracked.length > 0 && (await terminal.confirm?.('Publish these files?')) === false)
      throw new InputError('Nothing was published.');
  }
  return ids;
}
