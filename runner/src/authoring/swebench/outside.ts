import type { Instance } from './instances.ts';

/** Listed tests that are known to call another machine, by repository. */
const CALLERS: [repo: string, tests: RegExp, host: string][] = [
  ['psf/requests', /::RequestsTest(Case|Suite)::test_[A-Z]{4}/, 'httpbin.org'],
  ['psf/requests', /::test_(connect_timeout|total_timeout_connect)\b/, 'an address that never answers'],
  ['sphinx-doc/sphinx', /linkcheck\.py::test_(defaults(_json)?|anchors_ignored)$/, 'the sites whose links it checks'],
  ['matplotlib/matplotlib', /::test_https_imread_smoketest$/, 'matplotlib.org'],
];

/** What an instance's listed tests need that a sandbox with no network lacks. */
export function outsideHostsOf({ repo, FAIL_TO_PASS, PASS_TO_PASS }: Instance): string[] {
  const ids = [...FAIL_TO_PASS, ...PASS_TO_PASS];
  return CALLERS.flatMap(([of, tests, host]) => (of === repo && ids.some((id) => tests.test(id)) ? host : []));
}
