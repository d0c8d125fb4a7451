import type { Settings } from './protocol.ts';
import { root, settings } from './settings.ts';

/** The last part of the id of a failure that no test owns. */
export const HOOK = '(a hook)';
export const OUTSIDE = '(outside any test)';
/** The id of a file that is itself one test. */
export const WHOLE_FILE = '(the file)';

const ROOT = '<root>';
const LONGEST_PATTERN = 30_000;

/** Set, for this process and those below it, once the command is known to have a coverage floor. */
const HAS_FLOOR = 'PATCHDESK_HAS_FLOOR';

interface Choice {
  chosen?: Set<string>;
  named?: Set<string>;
  leftOut: Set<string>;
  wanted?: Set<string>;
  containing?: string[];
}

function toChoice({ selection: { files, exceptFiles = [], ids, containing }, named }: Settings): Choice {
  // Namesakes can only be run together. A name may also end in a number by itself.
  const exact = ids?.flatMap((id) => [id, id.replace(/ #\d+$/, '')]);
  return {
    chosen: files && new Set(files),
    named: named && new Set(named),
    leftOut: new Set(process.env[HAS_FLOOR] ? [] : exceptFiles),
    // What no test owns can only be seen again by running its whole file.
    wanted: exact && !exact.some(isOwnerless) ? new Set(exact) : undefined,
    containing,
  };
}

let choice = toChoice(settings);

/** For a runner that makes a further run. */
export function chooseAgain(): void {
  choice = toChoice(settings);
}

export const isMeasured = settings.sources !== undefined;
/** Such a run is made for its tests' results, and nothing reads its exit status. */
export const isNarrowed = (): boolean => Boolean(settings.selection.files ?? settings.selection.ids) || isMeasured;
export const waivesFloors = (): boolean => isNarrowed() || choice.containing !== undefined;
export const leavesOutFiles = (): boolean =>
  isNarrowed() || choice.named !== undefined || Boolean(settings.selection.exceptFiles?.length);

/**
 * The last part of a split suite runs all files but the others', and gives the exit status. A floor is a claim about
 * the whole suite, so under one that part leaves out nothing.
 */
export function noteFloor(): void {
  if (choice.leftOut.size > 0) process.env[HAS_FLOOR] = '1';
  choice.leftOut.clear();
}

export const filesLeftOut = (): string[] => [...choice.leftOut];

export function isOwnerless(id: string): boolean {
  return [HOOK, OUTSIDE, WHOLE_FILE].some((end) => id.endsWith(end));
}

/** A title may hold the path of the copy, which differs from run to run. */
export function idOf(path: string, titles: string[]): string {
  return [path, ...titles.map((title) => title.split(root).join(ROOT))].join('::');
}

export function selectsFile(path: string): boolean {
  const { chosen, named, leftOut } = choice;
  return (chosen?.has(path) ?? true) && (named?.has(path) ?? true) && !leftOut.has(path);
}

export function selects(path: string, id: string): boolean {
  const { wanted, containing } = choice;
  return selectsFile(path) && (wanted?.has(id) ?? true) && (containing?.some((text) => id.includes(text)) ?? true);
}

/** The chosen ids without their files, or `undefined` where all tests should run. */
export function chosenNames(path?: string): string[] | undefined {
  const some = choice.wanted && [...choice.wanted].filter((id) => path === undefined || id.startsWith(`${path}::`));
  return some && some.join('').length < LONGEST_PATTERN ? some.map((id) => id.slice(id.indexOf('::') + 2)) : undefined;
}

export function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&').replace(/\n/g, '\\n');
}

/** The source of a pattern for a title as it stands in an id. */
export function titlePattern(title: string): string {
  return escaped(title).split(ROOT).join('.*');
}

export function withRoot(name: string): string {
  return name.split(ROOT).join(root);
}

/** A pattern for the chosen tests' full names, in which Jest and Vitest join the titles. It may match more. */
export function fullNamePattern(): string | undefined {
  const names = chosenNames()?.map((name) => name.split('::').map(titlePattern).join('(?:::| > | )?'));
  return names && `(?:^| )(?:${names.join('|')})$`;
}
