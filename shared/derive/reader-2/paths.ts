import type { Terms } from '../../formats/task.ts';
import type { Block } from './blocks.ts';

/** A file's name as a reply gives it. `file` is a FILE line, `caption` any other label, `mention` a word of a sentence. */
export interface Label {
  name: string;
  kind: 'file' | 'caption' | 'mention';
}

const LONGEST = 300;
const PATH = /[\p{L}\p{N}_./\\@+-]+/gu;
const FILE_LINE = /^[\s#*>/-]*(?:\d+\.\s*)?FILE ?(?:name|path)?[*\s]*:[*\s]*[`"']?([^`"'*(\n]*[^`"'*(\s:])/i;
const DECORATION = /^(?:[\s#*`"'>[=/-]|<!--|\d+\.\s|(?:file ?(?:name|path)?|path)\s*:)*?(?=[\p{L}\p{N}_.]|\/\w)/iu;
const EXTENSION =
  /\.(py[iw]?|[cm]?[jt]sx?|json|toml|ya?ml|ini|cfg|txt|md|rst|sql|sh|html|css|csv|go|rs|java|rb|c|h|cpp)$/i;

/** The project's file that a name means: itself, or the one file whose path ends as it does. */
export function resolvePath({ files, editable }: Terms, name: string): string | undefined {
  const plain = name
    .replaceAll('\\', '/')
    .normalize()
    .replace(/\/+/g, '/')
    .replace(/^(\.\/)+/, '');
  const short = plain.replace(/^[ab]\//, '');
  const exact = [plain, short].find((each) => Object.hasOwn(files, each));
  if (exact || plain.split('/').includes('..')) return exact;
  const known = Object.keys(files);
  const longer = known.filter((path) => plain.endsWith(`/${path}`)).sort((a, b) => b.length - a.length);
  const ending = `/${short.replace(/^\/?path\/to\//, '').toLowerCase()}`;
  const shorter = known.filter((path) => `/${path.toLowerCase()}`.endsWith(ending));
  const [only, other] = shorter.length > 1 ? shorter.filter((path) => editable.includes(path)) : shorter;
  return longer[0] ?? (other ? undefined : only);
}

/** The name on a line that holds nothing else but markup and a remark in brackets. */
export function captionIn(terms: Terms, line: string): Label | undefined {
  if (line.length > LONGEST) return undefined;
  const named = FILE_LINE.exec(line)?.[1];
  if (named) return { name: named, kind: 'file' };
  const tagged = /<path>(.+)<\/path>|<\w+ [^>]*?(?:path|name)="([^"]+)"/.exec(line);
  const bare = line
    .replace(DECORATION, '')
    .replace(/^(?:path:|\d+\.\s)[\s*`]*/i, '')
    .replace(/ \(.*\)/, '')
    .replace(/(?:[\s*`"':\]=/-]|-->)+$/, '');
  const name = tagged?.[1] ?? tagged?.[2] ?? bare;
  const isPath = Object.hasOwn(terms.files, name) || (name.match(PATH)?.[0] === name && EXTENSION.test(name));
  return isPath ? { name, kind: 'caption' } : undefined;
}

/** The label that a block's fence or the prose before it gives. */
export function labelOf(terms: Terms, { info, lead, heading }: Block): Label | undefined {
  const isPath = (word: string): boolean => EXTENSION.test(word) || Object.hasOwn(terms.files, word);
  const inFence = info.slice(0, LONGEST).match(PATH)?.find(isPath);
  if (inFence) return { name: inFence, kind: 'caption' };
  const lines = lead.filter((line) => line.trim() !== '' && !/^\s*<\w+>\s*$/.test(line));
  const captions = lines.map((line) => captionIn(terms, line));
  const caption = captions.at(-1) ?? captions.findLast((label) => label?.kind === 'file');
  if (caption) return caption;
  for (const line of [lines.at(-1) ?? '', heading, ...lines.slice(-3).reverse()]) {
    const words = (line.slice(-LONGEST).match(PATH) ?? []).map((word) => word.replace(/\.+$/, '')).filter(isPath);
    const [name, other] = new Set(words.flatMap((word) => resolvePath(terms, word) ?? []));
    if (name) return other ? undefined : { name, kind: 'mention' };
  }
  return undefined;
}

/** Parts a block at the lines in it that name files. A line that the file itself has is left where it is. */
export function splitByCaptions(terms: Terms, text: string): { label?: Label; text: string }[] {
  const pieces: { label?: Label; lines: string[] }[] = [{ lines: [] }];
  let hasCode = false;
  for (const line of text.split(/(?<=\n)/)) {
    const isComment = /^(#|\/\/|\/\*|<!--|--|===)/.test(line);
    const label = !hasCode || isComment || line.startsWith('FILE:') ? captionIn(terms, line.trimEnd()) : undefined;
    const path = label && resolvePath(terms, label.name);
    const isOwn = terms.editable.some(
      (each) => label && `\n${terms.files[each]}`.includes(`\n${line}`) && (each === path || hasCode),
    );
    const isCaption =
      label &&
      (hasCode
        ? path && !isOwn && (pieces.length > 1 || label.kind === 'file')
        : path || isComment || label.kind === 'file');
    if (isCaption)
      pieces.push({
        label: isComment && !/FILE:/.test(line) ? { ...label, kind: 'caption' } : label,
        lines: isOwn ? [line] : [],
      });
    else pieces.at(-1)?.lines.push(line);
    hasCode ||= line.trim() !== '';
  }
  return pieces
    .map(({ label, lines }, at) => ({
      label,
      text:
        at === 0
          ? lines.join('')
          : lines
              .join('')
              .replace(/^\n+/, '')
              .replace(/(?<!\n)\n+$/, '\n'),
    }))
    .filter((piece, at) => at > 0 || pieces.length === 1 || piece.text.trim() !== '');
}
