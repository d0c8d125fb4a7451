import { LIMITS } from '../../../shared/evidence/limits.ts';
import { locate } from '../../../shared/evidence/locate.ts';
import { randomHex } from '../../../shared/evidence/signature.ts';
import { openPlace } from '../../data/place.ts';
import { type Drop, drops } from '../../data/store.ts';

type Found = [path: string, file: File];

/** Only so many drops are kept, so that they do not fill the browser's storage. */
const MOST_KEPT = 5;

/** Folders that hold no evidence and can hold very many files, as when a whole checkout is dropped. */
const SKIPPED = ['.git', 'node_modules'];

async function walk(entry: FileSystemEntry, found: Found[]): Promise<void> {
  if (found.length > LIMITS.zipEntries) throw new Error(`It holds more than ${LIMITS.zipEntries} files.`);
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    found.push([entry.fullPath.slice(1), file]);
    return;
  }
  if (SKIPPED.includes(entry.name)) return;
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const next = () => new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
  for (let batch = await next(); batch.length > 0; batch = await next()) {
    for (const child of batch) await walk(child, found);
  }
}

export function chosenFiles(files: FileList | null): Found[] {
  return [...(files ?? [])].map((file) => [file.webkitRelativePath || file.name, file]);
}

/** Call it within the drop event: a transfer is emptied when the event ends. */
export async function droppedFiles(transfer: DataTransfer): Promise<Found[]> {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some(({ isDirectory }) => isDirectory)) return chosenFiles(transfer.files);
  const found: Found[] = [];
  for (const entry of entries) await walk(entry, found);
  return found;
}

async function toDrop(found: Found[]): Promise<Drop> {
  const [path = '', file] = found[0] ?? [];
  if (!file) throw new Error('It holds no files.');
  if (found.length > 1 || path.includes('/')) {
    const name = path.includes('/') ? (path.split('/')[0] ?? '') : `${found.length} files`;
    return { name, place: { kind: 'files', files: new Map(found) } };
  }
  if (file.size > LIMITS.zipBytes) throw new Error(`${path} is larger than the limit of ${LIMITS.zipBytes} bytes.`);
  return { name: path, place: { kind: 'zip', bytes: new Uint8Array(await file.arrayBuffer()) } };
}

/** Keeps a dropped zip or folder, and gives the id that links to it. Throws when it holds no evidence. */
export async function keepDrop(found: Found[]): Promise<string> {
  const drop = await toDrop(found);
  const opened = await openPlace(drop.place);
  if (opened.kind === 'index' && !(await locate(opened.source))) {
    throw new Error(`${drop.name} holds neither a bundle (manifest.json) nor an evidence folder (index/).`);
  }
  const older = (await drops.keys()).sort().slice(0, 1 - MOST_KEPT);
  for (const id of older) await drops.delete(id);
  const id = `${Date.now().toString(36)}${randomHex(2)}`;
  await drops.put(id, drop);
  return id;
}
