import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { utf8 } from '../../../shared/digest.ts';
import { DISCLOSED, HIDDEN } from '../../../shared/evidence/bundle/format.ts';
import { HEADS_LIST, hasFiles, headPath, segmentPath } from '../../../shared/evidence/index/format.ts';
import { findHeads, formatHeadsList } from '../../../shared/evidence/index/heads.ts';
import { type EvidenceIndex, openIndex } from '../../../shared/evidence/index/open.ts';
import { LIMITS } from '../../../shared/evidence/limits.ts';
import type { Signer } from '../../../shared/evidence/signature.ts';
import type { Source } from '../../../shared/evidence/sources/source.ts';
import type { Workspace } from '../system/workspace.ts';
import { GIT_ATTRIBUTES } from './append/transaction.ts';
import { folderSource } from './folder.ts';
import { loadSigner } from './keys.ts';
import { openOutbox } from './outbox.ts';
import { everything, Preview, type Selection } from './preview.ts';

const BUNDLE_FILE = /^([0-9a-f]{64})\/([A-Za-z0-9][\w.-]*)$/;
const INDEX_FILE = /^index\/(heads|segments)\/[0-9a-f-]+\.jsonl?$/;

export interface SiteOptions {
  /** Adds the outbox's runs, private and held-back ones too. It is for the owner's own machine. */
  unpublished?: boolean;
  /** Adds only these of the outbox's records. */
  selection?: Selection;
  /** Signs those runs, in place of the operator's own key. */
  signer?: Signer;
}

export async function openSiteEvidence(workspace: Workspace, options: SiteOptions = {}): Promise<SiteEvidence> {
  const { selection = options.unpublished ? everything : null } = options;
  const signer = selection && (options.signer ?? loadSigner());
  const open = async (source: Source): Promise<View> => {
    const index = await (await openIndex(source)).loadAll();
    return { source, index, preview: signer && new Preview(openOutbox(workspace), index, signer, selection) };
  };
  const site = new SiteEvidence(await open(folderSource(workspace.evidence)), open);
  await site.refresh();
  return site;
}

interface View {
  source: Source;
  index: EvidenceIndex;
  preview: Preview | null;
}

/** The `evidence/` folder of a site: what the index accounts for and nothing else, under a list of all its heads. */
export class SiteEvidence {
  private refreshing: Promise<unknown> = Promise.resolve();

  constructor(
    private view: View,
    private readonly open: (source: Source) => Promise<View>,
  ) {}

  /** Loads what was published or run since the last refresh. Reading the list of heads does this too. */
  refresh(): Promise<void> {
    const refreshed = this.refreshing.then(async () => {
      const { source, index, preview } = this.view;
      const hasGrown = (await findHeads(source, [])).newest.join() !== index.names.newest.join();
      const isStale = hasGrown || !index.isWhole || preview?.isStale;
      const view = isStale ? await this.open(source) : this.view;
      await view.preview?.refresh();
      this.view = view;
    });
    this.refreshing = refreshed.catch(() => {});
    return refreshed;
  }

  /** Every file's path, relative to `evidence/`. */
  async paths(): Promise<string[]> {
    const { source, index, preview } = this.view;
    const paths = new Set([
      '.gitattributes',
      ...index.chains.flatMap(({ head }) => head.segments.map(({ digest }) => segmentPath(digest))),
      ...index.names.newest.map(headPath),
      ...index.survivorPaths(),
      ...(preview?.files.keys() ?? []),
    ]);
    for (const run of index.records()) {
      if (!hasFiles(run)) continue;
      const previewed = preview?.readBundle(run.bundle);
      const names = previewed
        ? Object.keys(previewed)
        : ((await source.list?.(run.bundle)) ?? []).map(({ name }) => name);
      for (const name of names) if (this.isShown(`${run.bundle}/${name}`)) paths.add(`${run.bundle}/${name}`);
    }
    return [...paths, HEADS_LIST];
  }

  /** `null` for any path that is no part of the site, so a server may pass on whatever it is asked for. */
  async read(path: string): Promise<Uint8Array | null> {
    // An unpublished run may have been sealed or retracted since it was listed.
    if (path === HEADS_LIST || this.view.preview?.hasBundle(BUNDLE_FILE.exec(path)?.[1] ?? '')) await this.refresh();
    return this.readWithoutRefresh(path);
  }

  /** Reads without refreshing, so that the list of heads fits the paths that were given before. */
  async readWithoutRefresh(path: string): Promise<Uint8Array | null> {
    const { source, index, preview } = this.view;
    if (path === '.gitattributes') return utf8(GIT_ATTRIBUTES);
    if (path === HEADS_LIST)
      return utf8(formatHeadsList([...index.names.newest, ...(preview?.head ? [preview.head] : [])]));
    const previewed = preview?.files.get(path);
    if (previewed || !this.isShown(path)) return previewed ?? null;
    const [, bundle = '', name = ''] = BUNDLE_FILE.exec(path) ?? [];
    const files = preview?.readBundle(bundle);
    if (files) return Object.hasOwn(files, name) ? utf8(files[name] ?? '') : null;
    const reading = await source.read(path, { limit: LIMITS.fileBytes });
    return reading.kind === 'found' ? reading.bytes : null;
  }

  private isShown(path: string): boolean {
    const [, bundle, name] = BUNDLE_FILE.exec(path) ?? [];
    if (!bundle) return INDEX_FILE.test(path) || this.view.index.survivorPaths().includes(path);
    const run = this.view.index.getRecord(bundle);
    const isWithheld = run?.state === 'sealed' && [HIDDEN, DISCLOSED].includes(name?.toLowerCase() ?? '');
    return run !== undefined && hasFiles(run) && !isWithheld;
  }
}

/** Every file of the site's evidence, one at a time. */
export async function* siteFiles(site: SiteEvidence): AsyncGenerator<[string, Uint8Array]> {
  for (const path of await site.paths()) {
    const bytes = await site.readWithoutRefresh(path);
    if (bytes) yield [path, bytes];
  }
}

/** Writes the site's evidence into `folder`, which is the site's `evidence/` itself. */
export async function writeSiteEvidence(site: SiteEvidence, folder: string): Promise<void> {
  let made = '';
  for await (const [path, bytes] of siteFiles(site)) {
    const target = join(folder, path);
    if (dirname(target) !== made) mkdirSync(dirname(target), { recursive: true });
    made = dirname(target);
    writeFileSync(target, bytes);
  }
}
