import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { InputError } from '../../runner/src/system/errors.ts';
import { loadTask } from '../../runner/src/tasks/load.ts';
import { TOY_FIXED, TOY_START, TOY_TOML, toyFolder, toyTask } from '../support/toy-task.ts';

const edited = (from, to) => ({ 'task.toml': TOY_TOML.replace(from, to) });
const crlf = (text) => text.replaceAll('\n', '\r\n');
const { contract } = await toyTask();

describe('the contract', () => {
  test.each([
    ['comments and blank lines', { 'task.toml': `# a note\n\n${TOY_TOML.replaceAll('\n', '\n\n')}` }],
    ['a BOM and CRLF', { 'task.toml': `\ufeff${crlf(TOY_TOML)}`, 'start/money.py': `\ufeff${crlf(TOY_START)}` }],
    ['UTF-16', { 'task.toml': Buffer.from(`\ufeff${crlf(TOY_TOML)}`, 'utf16le') }],
    ['how a literal is spelt', edited('returns = "6"', "returns = ' (0x6) '")],
    ['stated defaults', edited('id = "three"', 'id = "three"\nmatch = "exact"\npublic = false')],
    ['tags and privacy', edited('title', 'format = 1\ntags = ["x"]\nprivate = true\ntitle')],
    ['repairs and litter', { 'reference/money.py': TOY_FIXED, 'start/__pycache__/money.pyc': new Uint8Array([0]) }],
  ])('ignores %s', async (_, files) => {
    expect((await toyTask(files)).contract).toBe(contract);
  });

  test("ignores the folder's name, spaces and accents included", async () => {
    const { task } = await loadTask(toyFolder({}, 'ma tâche'));
    expect([task.id, task.contract]).toEqual(['ma tâche', contract]);
  });

  test.each([
    ['a hidden value', edited('"6"', '"6.0"')],
    ['what is public', edited('public = true', '')],
    ['the request', edited('Make total', 'Let total')],
    ['a requirement', edited('Return the', 'Give the')],
    ['a limit', edited('[requirements]', '[limits]\nseconds = 4\n[requirements]')],
    ['the salt', edited('title', 'salt = "x"\ntitle')],
    ['the image', edited('title', 'image = "x:1"\ntitle')],
    ['a comment in the source', { 'start/money.py': `# hint\n${TOY_START}` }],
    ['another file', { 'start/notes.txt': '' }],
  ])('changes with %s', async (_, files) => {
    expect((await toyTask(files)).contract).not.toBe(contract);
  });
});

describe('a bad task is refused with its place', () => {
  test.each([
    [
      edited('returns = "6"', 'retuns = "6"'),
      /task\.toml:21: check "three", retuns: unknown field\. Did you mean "returns"/,
    ],
    [edited('editable', 'editible'), /task\.toml:3: editible: unknown field\. Did you mean "editable"/],
    [edited('"6"', '6'), /:21: check "three", returns: must be a Python literal in quotes/],
    [edited('"6"', '"[6"'), /:21: check "three", returns: bad Python literal: expected \]/],
    [edited('"three"', '"empty"'), /:18: check "empty", id: duplicate id/],
    [edited('["sum"]', '["summ"]'), /:12: .*unknown requirement "summ"\. Did you mean "sum"/],
    [edited('returns = "6"', ''), /:17: check "three": it expects nothing/],
    [edited('"money.py"', '"../money.py"'), /:3: editable item 1: must be a relative path/],
    [edited('"total"', '"totl"'), /:4: function: no editable file defines totl/],
    [edited('"6"', '"6"\nexchange = [{ call = "fetch(1)" }]'), /:22: .*api declares no method fetch/],
    [edited('"6"', '"6"\nhttp = [{ request = "/orders" }]'), /:22: .*a method and a full URL/],
    [edited('"6"', '"6"\nhttp = [{ request = "GET https://a.example/My Table" }]'), /:22: .*a space in the URL as %20/],
    [edited('title = "', 'title = '), /task\.toml:1: not valid TOML/],
    [edited('"6"', '"‘6’"'), /:21: .*curly quotes/],
    [edited('"Totals are too small"', '""'), /:1: title: is empty/],
    [{ 'near-misses/a/money.py': TOY_FIXED }, /must be named near-miss/],
    [{ 'start/logo.py': new Uint8Array([137, 80, 0]) }, /logo\.py: this is a binary file/],
    [edited('"6"', `"'${'x'.repeat(4 << 20)}'"`), /"three", returns: it is over the limit of 4 MiB/],
    [edited('"6"', `"6"\nprints = "${'é'.repeat(40_000)}"`), /:22: .*over the limit of 64 KiB/],
    [edited('title', 'clock = "wall"\ntitle'), /:1: clock: must be "simulated" or "real"/],
    [edited('title', 'format = 3\ntitle'), /newer version/],
    [{ 'task.toml': Buffer.from(TOY_TOML.replace('Make', 'Maké'), 'latin1') }, /task\.toml:2: this is not UTF-8/],
    [{ 'reference/json.py': '' }, /json\.py: a repair may change only the editable files/],
  ])('%#', async (files, message) => {
    const error = await toyTask(files).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(message);
  });

  test('a link', async () => {
    const folder = toyFolder();
    symlinkSync(join(folder, 'task.toml'), join(folder, 'start/answers.txt'));
    await expect(loadTask(folder)).rejects.toThrow(/answers\.txt: a task may hold no links/);
  });
});
