import { describe, expect, test } from 'vitest';
import { installedPath } from '../../../runner/src/system/installation.ts';
import { resolveTasks } from '../../../runner/src/tasks/resolve.ts';
import { type Check, knownChecks } from '../../../shared/formats/task.ts';

const FUNCTION_AREAS = ['text', 'numbers', 'data-structures', 'dates', 'business-rules'];
const DIFFICULTIES = ['easy', 'medium', 'hard'];

const corpus = await resolveTasks([installedPath('tasks')]);
const tasks = corpus.map(({ task }) => task);
const checks = tasks.flatMap(knownChecks);
const tagged = (...tags: string[]) => tasks.filter((task) => tags.every((tag) => task.tags.includes(tag)));

describe.each(corpus.map((loaded) => [loaded.task.id, loaded] as const))('%s', (_, { task, reference, nearMisses }) => {
  const tagsAmong = (names: string[]) => task.tags.filter((tag) => names.includes(tag));

  test('has one split and one area', () => {
    expect(tagsAmong(['dev', 'test'])).toHaveLength(1);
    expect(tagsAmong([...FUNCTION_AREAS, 'api', 'decision', 'maintenance'])).toHaveLength(1);
    expect(tagsAmong(DIFFICULTIES)).toHaveLength(tagsAmong(FUNCTION_AREAS).length);
  });

  test('has a reference and two or more near misses, all different', () => {
    expect(reference).not.toBeNull();
    expect(Object.keys(nearMisses).length).toBeGreaterThanOrEqual(2);
    const projects = [{}, reference, ...Object.values(nearMisses)].map((files) =>
      JSON.stringify({ ...task.terms.files, ...files }),
    );
    expect(new Set(projects).size).toBe(projects.length);
  });

  test('has eight or more checks, mostly hidden, that cover every requirement', () => {
    const { outline, examples, requirements } = task.terms;
    expect(outline.length).toBeGreaterThanOrEqual(8);
    expect([2, 3]).toContain(examples.length);
    expect(new Set(outline.flatMap(({ covers }) => covers))).toEqual(new Set(requirements.map(({ id }) => id)));
  });
});

test('there are 51 or more tasks, at least 11 for development and 40 for testing, each with a salt of its own', () => {
  expect(tasks.length).toBeGreaterThanOrEqual(51);
  expect(tagged('dev').length).toBeGreaterThanOrEqual(11);
  expect(tagged('test').length).toBeGreaterThanOrEqual(40);
  expect(new Set(tasks.flatMap(({ hidden }) => hidden?.salt ?? [])).size).toBe(tasks.length);
});

test('eight or more tasks repair the client of an API that the host plays', () => {
  const played = tagged('api').filter((task) => knownChecks(task).some(({ exchange, http }) => exchange ?? http));
  expect(played.length).toBeGreaterThanOrEqual(8);
});

test('ten or more tasks maintain a project with files that may not be edited', () => {
  const guarded = tagged('maintenance').filter(({ terms }) => Object.keys(terms.files).length > terms.editable.length);
  expect(guarded.length).toBeGreaterThanOrEqual(10);
  const thorough = guarded.filter(({ terms }) => terms.outline.length >= 22).map(({ id }) => id);
  expect(thorough).toEqual(expect.arrayContaining(['configuration-overlays', 'revision-pagination']));
});

test.each(FUNCTION_AREAS)('%s has tasks of every difficulty', (area) => {
  expect(DIFFICULTIES.filter((difficulty) => tagged(area, difficulty).length > 0)).toEqual(DIFFICULTIES);
});

test('the checks use every field of the format', () => {
  const fields: (keyof Check)[] = ['raises', 'message', 'unchanged', 'tolerance', 'exchange', 'http', 'sleeps', 'run'];
  expect(fields.filter((field) => checks.every((check) => check[field] === undefined))).toEqual([]);
  expect(checks.map(({ match }) => match)).toEqual(expect.arrayContaining(['equal', 'unordered']));
});
