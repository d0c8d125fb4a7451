import { Rejection } from '../rejection.ts';
import { elisionIn, toElided } from './elision.ts';
import { addHelpers, showsUse } from './helpers.ts';
import { applyHunks } from './hunks.ts';
import { completeFile, isMethod, mergeParts } from './merge.ts';
import { definitionsIn, ownNames } from './names.ts';
import type { Assembled, Code, CodePiece, EditPiece, Piece, Standing } from './pieces.ts';
import { isDefinition, linesOf, meaningOf, parse, parseBlock, toText } from './python.ts';
import { isScript, isWholeFile, type Target, toTarget } from './target.ts';

/** The new text of one file from all that a reply holds for it, by fixed rules. `null` if nothing there is meant for it. */
export function assemble(file: Standing, pieces: Piece[]): Assembled | null {
  const isPythonFile = file.path.endsWith('.py');
  const target = toTarget(file.path, isPythonFile ? file.text : '', file.called);
  const blocks = toBlocks(pieces, isPythonFile);
  const touches = isPythonFile
    ? toTouchTest(target, blocks)
    : (block: Code) => block.role !== 'usage' || blocks.length === 1;
  const own = blocks.filter((block) => block.path && touches(block));
  const isQuote = toQuoteTest(file, isPythonFile);
  const changing = own.filter((block) => !isQuote(block));
  const offered = pieces.flatMap((piece, at) => (piece.kind === 'edit' ? { ...piece, at } : []));
  // What looks like a quotation may be a repair that only deletes, but only if the reply holds no other.
  const quoted = own.filter(({ role }) => role !== 'old');
  const fallback =
    offered.length > 0 ? [] : [quoted.findLast((block) => !isSame(file, block)) ?? quoted.at(-1) ?? []].flat();
  const firstChange = Math.min(changing.find(({ role }) => role !== 'old')?.at ?? Infinity, offered[0]?.at ?? Infinity);
  const isMeant = ({ role, at }: { role: string; at: number }): boolean => role !== 'alternative' || at <= firstChange;
  const meant = changing.filter((block) => isMeant(block) && (block.role !== 'old' || firstChange === Infinity));
  const chosen = choose(meant.length > 0 ? meant : fallback, isPythonFile);
  const edits = withoutIllustrations(offered.filter(isMeant), chosen);
  const helpers = blocks.filter((block) => !(block.path && touches(block)) && !isQuote(block) && isMeant(block));
  const built = isPythonFile ? buildPython(file, target, chosen, edits) : buildOther(file, chosen.at(-1), edits);
  return isPythonFile ? addHelpers(file, built, helpers, changing) : built;
}

/** A block that a reply repeats counts once, in its last place. */
function toBlocks(pieces: Piece[], isPythonFile: boolean): Code[] {
  const last = new Map<string, CodePiece & { at: number }>();
  for (const [at, piece] of pieces.entries()) {
    if (piece.kind !== 'code') continue;
    const key = `${piece.role}\n${piece.text}`;
    last.delete(key);
    last.set(key, { ...piece, at });
  }
  return [...last.values()].map((piece) => {
    const scope = parseBlock(isPythonFile ? piece.text : '');
    return { ...piece, scope, meaning: isPythonFile ? meaningOf(linesOf(scope)) : piece.text.trim() };
  });
}

/** Whether a block changes what the file has, where others only add to it or show it in use. */
function toTouchTest({ scope }: Target, blocks: Code[]): (block: Code) => boolean {
  const names = new Set(ownNames(scope.statements));
  const classes = scope.statements.filter(({ kind }) => kind === 'class');
  const redefines = ({ scope: { statements } }: Code): boolean =>
    statements.some((each) => (isDefinition(each) && names.has(each.names[0] ?? '')) || isMethod(each, names, classes));
  const [isAnyRedefined, isAnyMarked] = [blocks.some(redefines), blocks.some(({ hasLanguage }) => hasLanguage)];
  return (block) => {
    if (redefines(block)) return true;
    if ((block.role === 'usage' && blocks.length > 1) || (isAnyMarked && !block.hasLanguage)) return false;
    if (isScript(scope) && !isAnyRedefined) return true;
    return (
      !showsUse(block.scope) &&
      block.scope.statements.some((each) => each.kind !== 'import' && each.names.some((name) => names.has(name)))
    );
  };
}

function isSame({ text }: Standing, block: Code): boolean {
  return block.text.trim() === text.trim();
}

function toQuoteTest({ text, start }: Standing, isPythonFile: boolean): (block: Code) => boolean {
  const wholes = [...new Set([text, start])].map(
    (each) => `\n${isPythonFile ? meaningOf(linesOf(parse(each))) : each.trim()}\n`,
  );
  return ({ meaning, role }) =>
    wholes.some((whole) =>
      role === 'fix' || role === 'revision' ? whole === `\n${meaning}\n` : whole.includes(`\n${meaning}\n`),
    );
}

/** Later blocks replace earlier ones. But what is headed as the fix gives way only to another fix, or to a revision. */
function choose(blocks: Code[], isPythonFile: boolean): Code[] {
  const chosen: Code[] = [];
  const fixed = new Set<string>();
  for (const block of blocks) {
    const names = isPythonFile ? ownNames(block.scope.statements) : [];
    const claims = names.length > 0 ? names : ['the whole file'];
    const isFix = block.role === 'fix' || block.role === 'revision';
    const isExcerpt = `\n${chosen.at(-1)?.meaning}\n`.includes(`\n${block.meaning}\n`);
    if (!isFix && !block.isCalledWhole && (isExcerpt || claims.every((name) => fixed.has(name)))) continue;
    chosen.push(block);
    if (isFix) for (const name of claims) fixed.add(name);
  }
  return chosen;
}

type Edit = EditPiece & { at: number };

/** A diff beside code that already has its new lines, and none of its old ones, only shows what changed. */
function withoutIllustrations(edits: Edit[], chosen: Code[]): Edit[] {
  if (chosen.length === 0) return edits;
  const shown = new Set(chosen.flatMap(({ text }) => text.split('\n').map((line) => line.trim())));
  return edits.filter(({ hunks }) => {
    const lines = hunks.flatMap((hunk) => hunk.lines).filter(({ text }) => text.trim());
    const added = lines.filter(({ mark }) => mark === '+');
    return added.length === 0 || !added.every(({ text }) => shown.has(text.trim()));
  });
}

/** A correction's edits are laid on its last answer; where they do not fit that, on the starting code. */
function applyEdits({ path, text, start }: Standing, edits: Edit[]): string {
  if (edits.length === 0) return text;
  const hunks = edits.flatMap((edit) => edit.hunks);
  try {
    return applyHunks(path, text, hunks);
  } catch (error) {
    if (!(error instanceof Rejection) || text === start) throw error;
    return applyHunks(path, start, hunks);
  }
}

/** Edits that follow a whole file and do not fit it describe it, unless they are given as a revision. */
function applyLaterEdits(path: string, text: string, edits: Edit[], isWhole: boolean): string {
  try {
    return applyEdits({ path, text, start: text, called: new Set() }, edits);
  } catch (error) {
    if (error instanceof Rejection && isWhole && edits.every(({ role }) => role !== 'revision')) return text;
    throw error;
  }
}

function buildPython(file: Standing, target: Target, chosen: Code[], edits: Edit[]): Assembled | null {
  const last = chosen.at(-1);
  if (!last) return edits[0] ? { text: applyEdits(file, edits), rule: edits[0].rule } : null;
  const wholeAt = chosen.findLastIndex(({ scope, isCalledWhole }) => isWholeFile(target, scope, isCalledWhole));
  const whole = chosen[wholeAt];
  const parts = chosen.slice(wholeAt + 1).map(({ scope }) => scope);
  const earlier = edits.filter(({ at }) => at < last.at && at > (whole?.at ?? -1));
  const ground = whole
    ? applyLaterEdits(file.path, toText(linesOf(completeFile(target, whole.scope))), earlier, true)
    : applyEdits(file, earlier);
  const merged =
    parts.length > 0 ? toText(linesOf(mergeParts(toTarget(file.path, ground, file.called), parts))) : ground;
  const text = applyLaterEdits(
    file.path,
    merged,
    edits.filter(({ at }) => at > last.at),
    whole !== undefined,
  );
  const isAsGiven = whole !== undefined && parts.length === 0 && ground === toText(linesOf(whole.scope));
  return { text, rule: isAsGiven ? 'fenced-block' : 'fenced-block-function' };
}

/** Nothing is known of another language's structure, so a block has to be the whole file. */
function buildOther(file: Standing, block: Code | undefined, edits: Edit[]): Assembled | null {
  if (!block) return edits[0] ? { text: applyEdits(file, edits), rule: edits[0].rule } : null;
  const [before = [], after = []] = [file.text, block.text].map((text) =>
    text
      .split('\n')
      .map((line) => line.trim())
      .filter(Boolean),
  );
  const known = new Set(before);
  const marks = after.length <= before.length ? ['dots', 'words'] : ['dots'];
  const elided = after.find((line) => !known.has(line) && marks.includes(elisionIn(line) ?? ''));
  if (elided) throw toElided(file.path, elided);
  const [defined, kept] = [definitionsIn(file.path, file.text), new Set(definitionsIn(file.path, block.text))];
  const words = new Set(block.text.match(/[\w$]+/g));
  const lost = defined.filter((name) => !kept.has(name));
  const isShort =
    lost.length * 2 > defined.length ||
    lost.some((name) => words.has(name)) ||
    (before.length >= 6 && after.length * 2 < before.length);
  if (isShort && !block.isCalledWhole)
    throw new Rejection(
      'elided',
      `The code for ${file.path} seems to be only a part of it. Give the whole file, or SEARCH/REPLACE blocks.`,
    );
  return {
    text: applyLaterEdits(
      file.path,
      block.text,
      edits.filter(({ at }) => at > block.at),
      true,
    ),
    rule: 'fenced-block',
  };
}
