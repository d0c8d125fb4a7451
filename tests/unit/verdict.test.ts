import { describe, expect, test } from 'vitest';
import { requestMismatch } from '../../shared/judge/http.ts';
import { outcomeOf, selectAttempt } from '../../shared/judge/outcome.ts';
import { judge, toResult } from '../../shared/judge/status.ts';
import { trafficRows } from '../../shared/present/checks.ts';

const terms = { api: ['fetch(cursor, limit=10)'] };
const returned = (value, rest = {}) => ({ end: { kind: 'returned', value }, ms: 1, ...rest });
const raised = (types, phase = 'call') => ({ end: { kind: 'raised', phase, types, message: 'no' }, ms: 1 });
const exited = (code, text = '') => ({ end: { kind: 'exited', code }, stdout: { text, cut: false }, ms: 1 });
const one = { id: 'c', call: 'f()', returns: '1' };
const paged = { ...one, exchange: [{ call: 'fetch(None)' }] };
const raising = { id: 'c', call: 'f()', raises: 'LookupError' };
const program = { id: 'c', run: 'main.py', prints: 'a\nb' };

describe('judge', () => {
  test.each([
    ['the value', one, returned('1'), 'as-expected'],
    ['another type', one, returned('True'), 'wrong-value'],
    ['no literal', one, returned('1 or'), 'wrong-value'],
    ['an early exit', one, exited(0, '1'), 'exit'],
    ['cut output', one, returned('1', { stdout: { text: 'x', cut: true } }), 'output-limit'],
    ['a base class', raising, raised(['KeyError', 'LookupError']), 'as-expected'],
    ['the exception, but in setup', raising, raised(['LookupError'], 'setup'), 'exception'],
    ['another message', { ...raising, message: 'yes' }, raised(['LookupError']), 'exception'],
    ['no exception', raising, returned('None'), 'wrong-value'],
    ['a call by keyword', paged, returned('1', { calls: ['fetch(limit=10, cursor=None)'] }), 'as-expected'],
    ['a call too few', paged, returned('1'), 'wrong-api-call'],
    ['a call too many', paged, returned('1', { calls: ['fetch(None)', 'fetch(None)'] }), 'wrong-api-call'],
    ['another argument', paged, returned('1', { calls: ['fetch(None, 11)'] }), 'wrong-api-call'],
    ['a missing sleep', { ...one, sleeps: [1, 2] }, returned('1', { sleeps: [1] }), 'wrong-sleep'],
    ['an unreported input', { ...one, unchanged: ['a'] }, returned('1'), 'input-changed'],
    ['trailing space', program, exited(0, 'a  \nb\n\n'), 'as-expected'],
    ['leading space', program, exited(0, ' a\nb'), 'wrong-value'],
    ['the output, then a crash', program, exited(1, 'a\nb'), 'exit'],
  ])('%s', (_, check, observation, reason) => {
    expect(judge(terms, check, observation)).toEqual({
      status: reason === 'as-expected' ? 'passed' : 'failed',
      reason,
    });
  });

  test("a fault is never the candidate's", () => {
    const observation = { end: { kind: 'fault', fault: 'busy-host', detail: '' }, ms: 1 };
    expect(judge(terms, one, observation)).toEqual({ status: 'inconclusive', reason: 'busy-host' });
  });

  test('a fingerprint follows the wrong value, not its order or an address in it', async () => {
    const print = async (value) => (await toResult(terms, one, returned(value))).fingerprint;
    expect(await print("{'<x at 0x7f01>', 2}")).toBe(await print("{2, '<x at 0x99>'}"));
    expect(await print('2')).not.toBe(await print('3'));
  });
});

describe('HTTP', () => {
  const request = (url, rest = {}) => ({ method: 'GET', url, headers: {}, body: '', ...rest });
  const step = { request: 'GET https://shop.example/a%2Fb?x=1&y=a+b' };

  test.each([
    ['https://SHOP.example:443/%61%2fb?y=a%20b&x=1', null],
    ['https://shop.example/a/b?x=1&y=a+b', 'the path differs'],
    ['http://shop.example/a%2Fb?x=1&y=a+b', 'the host differs'],
    ['https://shop.example/a%2Fb?x=1&y=a+b&x=1', 'the query differs'],
  ])('%s', (url, mismatch) => {
    expect(requestMismatch(step, request(url))).toBe(mismatch);
  });

  test('an unexpected request shows the nearest expected one', () => {
    const http = [{ request: 'GET https://a.example/token' }, { request: 'GET https://a.example/orders' }];
    const [row] = trafficRows(
      terms,
      { ...one, http },
      returned('1', { requests: [request('https://a.example/orders')] }),
    );
    expect(row.note).toBe('the path differs; nearest expected: GET https://a.example/orders (step 2)');
  });
});

describe('outcomes', () => {
  const execution = (...statuses) => ({ results: statuses.map((status) => ({ status, reason: 'time' })) });

  test('one unobserved check outweighs a failure, and no checks are no pass', () => {
    expect(outcomeOf(execution('failed', 'inconclusive')).outcome).toBe('inconclusive');
    expect(outcomeOf(execution()).outcome).toBe('inconclusive');
  });

  test('the selected attempt is the earliest with the most passes, or else the last', () => {
    const failed = (...statuses) => ({ outcome: 'failed', execution: execution(...statuses) });
    const unseen = { outcome: 'inconclusive', execution: execution('passed', 'passed') };
    const attempts = [failed('failed'), failed('passed'), failed('passed'), unseen];
    expect(selectAttempt(attempts)).toBe(attempts[1]);
    expect(selectAttempt([{ outcome: 'rejected', execution: null }, unseen])).toBe(unseen);
  });
});
