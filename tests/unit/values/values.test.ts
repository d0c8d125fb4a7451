import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { firstDifference } from '../../../shared/judge/values/compare.ts';
import { formatValue } from '../../../shared/judge/values/format.ts';
import { parseJsonValue } from '../../../shared/judge/values/json.ts';
import { parseCall, parseValue } from '../../../shared/judge/values/parse.ts';
import { parseSignature } from '../../../shared/judge/values/signature.ts';
import { orNull, ValueError } from '../../../shared/judge/values/value.ts';
import { mangled } from '../../support/mangled.ts';
import { soakRuns } from '../../support/soak.ts';

const differ = (a, b, options = {}) => firstDifference(parseValue(a), parseValue(b), options);

describe('matching', () => {
  test.each([
    // expected, observed, exact, equal
    ['1', '1.0', false, true],
    ['1', 'True', false, true],
    ['9007199254740993', '9007199254740992', false, false],
    ['9007199254740993', '9007199254740993.0', false, false],
    ['0xff', '255', true, true],
    ['nan', "float('nan')", true, false],
    ['nan', 'None', false, false],
    ['-0.0', '0.0', true, true],
    ["Decimal('1.50')", "Decimal('1.5')", true, true],
    ["Decimal('1.5')", '1.5', false, true],
    ["Decimal('0.1')", '0.1', false, false],
    ['[1]', '(1,)', false, false],
    ["{'a': 1, 2: 3}", "{2: 3, 'a': 1}", true, true],
    ['{1: 2}', '{True: 2}', false, true],
    ['{1, 2}', 'frozenset({2, 1})', false, true],
    ["b'a'", "bytearray(b'a')", false, true],
    ["b'a'", "'a'", false, false],
    ["'\\ud83d\\ude00'", "'\u{1f600}'", false, false],
    ['<Thing>', '<Thing>', false, false],
    ['{nan: 1}', '{nan: 2, nan: 1}', false, false],
    ["Order(id='007', day=date(2026, 1, 31))", "Order(day=datetime.date(2026, month=1, day=31), id='007')", true, true],
    ['Order(id=1)', 'Invoice(id=1)', false, false],
    ['timedelta(hours=25)', 'timedelta(1, 3600, 0)', true, true],
    [
      'datetime(2026, 1, 2, tzinfo=timezone.utc)',
      'datetime(2026, 1, 2, 0, 0, 0, 0, tzinfo=timezone(timedelta(0, 0, 0)))',
      true,
      true,
    ],
    ['datetime(2026, 1, 2, tzinfo=UTC)', 'datetime(2026, 1, 2)', false, false],
  ])('%s against %s', (expected, observed, exact, equal) => {
    expect(differ(expected, observed) === null).toBe(exact);
    expect(differ(expected, observed, { match: 'equal' }) === null).toBe(equal);
  });

  test.each([
    ['[1, 2, 2]', '[2, 1, 2]', { match: 'unordered' }, true],
    ['[1, 2, 2]', '[2, 1, 1]', { match: 'unordered' }, false],
    ['[[1, 2]]', '[[2, 1]]', { match: 'unordered' }, false],
    ['[1]', '[1.0]', { match: 'unordered' }, false],
    ['[1.0, 1.1]', '[1.0, 0.9]', { match: 'unordered', tolerance: 0.15 }, true],
    ["{'a': [0.3]}", "{'a': [0.30000000000000004]}", { tolerance: 1e-9 }, true],
    ['9007199254740993', '9007199254740992', { tolerance: 0.5 }, false],
    ["Decimal('1.00')", "Decimal('1.01')", { tolerance: 0.01 }, true],
    ['1.0', 'nan', { tolerance: 5 }, false],
    ['True', 'False', { tolerance: 5 }, false],
    ['date(2026, 1, 1)', 'date(2026, 1, 2)', { tolerance: 5 }, false],
  ])('%s against %s with %j', (expected, observed, options, same) => {
    expect(differ(expected, observed, options) === null).toBe(same);
  });

  test('names the first difference', () => {
    expect(differ("[0, {'a': Box(n=1)}]", "[0, {'a': Box(n=2)}]")).toEqual({
      path: "[1]['a'].n",
      expected: parseValue('1'),
      observed: parseValue('2'),
    });
  });

  test('JSON numbers keep every digit', () => {
    const same = (a, b) => firstDifference(parseJsonValue(a), parseJsonValue(b)) === null;
    expect(same('{"n": 9007199254740993}', '{"n": 9007199254740992}')).toBe(false);
    expect(same('{"a": 1, "b": "\\/"}', '{"b":"/","a":1.0}')).toBe(true);
    expect(same('[1]', '[true]')).toBe(false);
  });
});

describe('reading', () => {
  test.each([
    ['[1, 2', 'expected ]'],
    ['007', "write '007'"],
    ['true', 'Python writes True'],
    ['abc', "write 'abc'"],
    ['1 + 1', 'no literal'],
    ["'open", 'not closed'],
    ['Color.RED', 'Color(1)'],
    ['['.repeat(100_000), 'nested more than'],
  ])('refuses %#', (text, cause) => {
    expect(() => parseValue(text)).toThrow(ValueError);
    expect(() => parseValue(text)).toThrow(cause);
  });

  test('mangled text gives a value that reads back the same, or a typed error', () => {
    const samples = [
      "{'a': [1, -2.5e3, (None,)], b'\\x00': {1, 2}, 3: Decimal('1.50')}",
      "Order(id='007', at=datetime(2026, 1, 31, 9, tzinfo=timezone(timedelta(hours=1.5))), z=(1+2j))",
      'fetch(cursor, *, limit=10, **rest)',
      '{"a": [1e3, "\\u00e9", null]}',
    ];
    const pieces = [
      '(',
      ')',
      '[',
      '{',
      '}',
      ',',
      ':',
      "'",
      '"""',
      '\\',
      '0x',
      '_',
      'e999',
      '-',
      '<',
      '#',
      '\n',
      'nan',
      'set(',
    ];
    let readBack = 0;
    fc.assert(
      fc.property(mangled(samples, pieces), (text) => {
        for (const read of [parseCall, parseSignature, parseJsonValue]) orNull(() => read(text));
        const written = orNull(() => formatValue(parseValue(text)));
        if (written === null) return;
        expect(formatValue(parseValue(written))).toBe(written);
        readBack++;
      }),
      { seed: 20261225, numRuns: soakRuns(20_000) },
    );
    expect(readBack).toBeGreaterThan(20);
  });
});
