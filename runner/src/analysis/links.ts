import type { Edit } from '../../../shared/formats/analysis.ts';
import { isMethod } from '../runners/syntax/compare.ts';
import { emptying, unsetting } from '../runners/syntax/probes.ts';
import { holds } from '../runners/syntax/tree.ts';
import { type Change, toEdits } from './files.ts';

/** One way to undo a change. `changes` holds its place, and then those of the changes that go with it. */
export interface Way {
  kind: 'undo' | 'empty';
  changes: number[];
  edits: Edit[];
}

type NameList = 'binds' | 'unbinds' | 'declares' | 'removes' | 'uses' | 'used';

/** How the changes of a patch depend on each other, by the names that they declare and use. */
export class Links {
  readonly #byName = new Map<string, number[]>();

  /** `testWords` are the words of the tests that the patch changed. */
  constructor(
    private readonly changes: Change[],
    private readonly testWords: Set<string>,
  ) {
    for (const [index, { names }] of changes.entries()) {
      for (const list of ['binds', 'unbinds', 'declares', 'removes', 'uses', 'used'] as const) {
        for (const name of new Set(names?.[list])) this.#note(`${list} ${name}`, index);
      }
      if (names?.resigns) this.#note(`resigns ${names.resigns}`, index);
    }
  }

  #note(key: string, index: number): void {
    if (!this.#byName.get(key)?.push(index)) this.#byName.set(key, [index]);
  }

  #at(index: number): Change {
    return this.changes[index] as Change;
  }

  /** The other changes that have in `theirs` a name that this one has in `own`. */
  #sharing(index: number, own: NameList | string[], theirs: NameList | 'resigns'): number[] {
    const names = Array.isArray(own) ? own : (this.#at(index).names?.[own] ?? []);
    const found = new Set(names.flatMap((name) => this.#byName.get(`${theirs} ${name}`) ?? []));
    return [...found].filter((other) => other !== index).toSorted((a, b) => a - b);
  }

  #functionOf(index: number): object | undefined {
    return this.#at(index).hunks[0]?.within?.now;
  }

  /** Whether what one change binds can be seen from another. */
  #reaches(binder: number, other: number): boolean {
    const [{ names, path }, scope] = [this.#at(binder), this.#functionOf(binder)];
    return names?.isShared || (path === this.#at(other).path && (!scope || scope === this.#functionOf(other)));
  }

  /** Whether it is a name that the patch brings or takes away, whose absence then says nothing of what the code does. */
  isOwnName(name: string): boolean {
    return ['declares', 'removes'].some((list) => this.#byName.has(`${list} ${name}`));
  }

  #users(index: number): number[] {
    return this.#sharing(index, 'declares', 'uses').filter((other) => this.#reaches(index, other));
  }

  #formerUsers(index: number): number[] {
    return this.#sharing(index, 'removes', 'used').filter((other) => this.#reaches(index, other));
  }

  #isNewFunction(index: number): boolean {
    const [hunk] = this.#at(index).hunks;
    return hunk?.sort === 'function' && hunk.come.length > 0;
  }

  /** The changes for whose sake this one declares, imports, exports or takes out a name. */
  served(index: number): number[] {
    const { names, hunks, path } = this.#at(index);
    const [hunk] = hunks;
    if (!names || this.#isNewFunction(index)) return [];
    const inFile = (is: (change: Change) => boolean): number[] =>
      this.changes.flatMap((each, other) =>
        other !== index && each.path === path && !each.untried && is(each) ? other : [],
      );
    const scope = hunk?.sort === 'scope' ? hunk.come[0] : undefined;
    const members = scope ? inFile(({ hunks: [inner] }) => inner !== undefined && holds(scope, inner.now)) : [];
    const users = [...members, ...this.#users(index), ...this.#formerUsers(index)];
    if (users.length > 0 || !(names.isExport || hunk?.sort === 'import')) return [...new Set(users)];
    if (hunk?.come[0]?.node.type.startsWith('package')) return inFile(() => true);
    const passedOn = [...this.#sharing(index, 'uses', 'declares'), ...this.#sharing(index, 'used', 'removes')];
    return [...new Set(passedOn)].filter((other) => this.#at(other).names?.isShared);
  }

  /** Where no undoing builds, what it serves is all that can speak for it. An import of a trait names no user. */
  servedAtLast(index: number): number[] {
    const { hunks, path } = this.#at(index);
    const served = this.served(index);
    if (served.length > 0 || hunks[0]?.sort !== 'import') return served;
    return this.changes.flatMap((each, other) =>
      each.path === path && !each.untried && each.hunks[0]?.sort !== 'import' ? other : [],
    );
  }

  /** Whether it needs no undoing of its own. Declarations that serve only each other have none to speak for them. */
  onlyServes(index: number): boolean {
    const chain = new Set([index]);
    for (const each of chain) {
      if (!this.#isServant(each)) return each !== index;
      for (const next of this.served(each)) chain.add(next);
    }
    return false;
  }

  #isServant(index: number): boolean {
    const { names, undo } = this.#at(index);
    return (
      (names?.isDeclaration === true || undo.length === 0) &&
      this.served(index).length > 0 &&
      this.#partners(index).length === 0
    );
  }

  /** The ways to try, each where the one before leaves something that does not load. */
  ways(index: number): Way[] {
    const { names, hunks, file, path } = this.#at(index);
    const [hunk] = hunks;
    const defined = this.#isNewFunction(index) ? hunk?.come[0]?.defined : undefined;
    const isNamedInTests = names?.declares.some((name) => this.testWords.has(name)) ?? false;
    const isVariable = names?.isDeclaration && names.isShared && hunk?.sort === 'other';
    const splices = !file.source
      ? []
      : defined
        ? [emptying(file.source, defined) ?? []].flat()
        : isVariable
          ? unsetting(file.source, hunk.come)
          : [];
    const empty: Way[] = splices.length > 0 ? [{ kind: 'empty', changes: [index], edits: toEdits(path, splices) }] : [];
    if (this.onlyServes(index)) return isNamedInTests ? empty : [];
    const [narrow, wide] = [this.#undoing(index, false), this.#undoing(index, true)];
    if (defined && this.#partners(index).length === 0) {
      // Without a method, the one that it overrides runs. Without a function that is called, nothing does.
      const isCalled = !isMethod(defined) && (isNamedInTests || this.#users(index).length > 0);
      return isCalled && empty.length > 0 ? empty : [narrow, ...empty];
    }
    return [narrow, ...empty, ...(wide.changes.length > narrow.changes.length ? [wide] : [])];
  }

  #undoing(index: number, isWide: boolean): Way {
    const group = new Set([index]);
    for (const each of group) {
      for (const other of [...this.#needs(each), ...(isWide ? this.#neighbours(each) : [])]) group.add(other);
    }
    for (const each of group) {
      for (const declaration of this.#sharing(each, 'uses', 'declares')) {
        if (this.#isSpare(declaration, group)) group.add(declaration);
      }
    }
    const changes = [...group];
    return { kind: 'undo', changes, edits: changes.flatMap((each) => this.#at(each).undo) };
  }

  /** An import or a local variable that nothing would use. */
  #isSpare(index: number, undone: Set<number>): boolean {
    const { names } = this.#at(index);
    if (!names?.isDeclaration || names.isShared || names.removes.length > 0 || this.#isNewFunction(index)) return false;
    const users = this.#users(index);
    return (
      users.length > 0 &&
      users.every((user) => undone.has(user)) &&
      !names.declares.some((name) => this.testWords.has(name))
    );
  }

  /** What must be undone with a change, for all names to be there and all calls to fit. */
  #needs(index: number): number[] {
    const { names } = this.#at(index);
    const restored = this.#sharing(index, 'used', 'removes').filter((other) => this.#reaches(other, index));
    const users = this.#isNewFunction(index) ? [] : this.#users(index);
    const callers = names?.resigns ? this.#callersOf(names.resigns) : [];
    const callees = this.#isNewFunction(index) ? [] : this.#sharing(index, this.#calledBy(index), 'resigns');
    return [...restored, ...users, ...callers, ...callees, ...this.#partners(index)].filter(
      (other) => this.#at(other).undo.length > 0,
    );
  }

  #calledBy(index: number): string[] {
    const { file, hunks } = this.#at(index);
    const calls = hunks.flatMap(({ now, old, of }) =>
      old.length > 0 && of?.now.sort !== 'function'
        ? [...(file.source?.textOf(now).matchAll(/([\w$]+)\(/g) ?? [])]
        : [],
    );
    return calls.map(([, name]) => name as string);
  }

  #callersOf(name: string): number[] {
    return [...this.changes.keys()].filter((other) => this.#calledBy(other).includes(name));
  }

  /** The two ends of a move: the statement or the name that one takes out, the other puts in. */
  #partners(index: number): number[] {
    const { path, hunks } = this.#at(index);
    const printsOf = (some: Change['hunks'], side: 'gone' | 'come'): string[] =>
      some.flatMap((hunk) => hunk[side].map(({ print }) => print));
    const [gone, come] = [printsOf(hunks, 'gone'), printsOf(hunks, 'come')];
    const named = [...this.#sharing(index, 'binds', 'unbinds'), ...this.#sharing(index, 'unbinds', 'binds')];
    const scope = this.#functionOf(index);
    return this.changes.flatMap((each, other) => {
      if (other === index || each.path !== path || this.#functionOf(other) !== scope) return [];
      if (!scope && each.hunks[0]?.block !== hunks[0]?.block) return [];
      const isMoved =
        printsOf(each.hunks, 'come').some((print) => gone.includes(print)) ||
        printsOf(each.hunks, 'gone').some((print) => come.includes(print));
      return isMoved || named.includes(other) ? other : [];
    });
  }

  /** What may depend on a change by its types: the rest of its function, and both ends of a changed signature. */
  #neighbours(index: number): number[] {
    const scope = this.#functionOf(index);
    const signedBy = (each: number): string | undefined =>
      this.#at(each).hunks.find(({ of }) => of?.now.sort === 'function')?.of?.now.name;
    const [signed, called] = [signedBy(index), this.#calledBy(index)];
    return [...this.changes.keys()].filter(
      (other) =>
        this.#at(other).undo.length > 0 &&
        ((scope && this.#functionOf(other) === scope) ||
          called.includes(signedBy(other) ?? '') ||
          (signed && this.#calledBy(other).includes(signed))),
    );
  }
}
