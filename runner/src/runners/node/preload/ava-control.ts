import { pathToFileURL } from 'node:url';
import { assertionsWork, noteControl } from './control.ts';

/** Tells AVA's workers where AVA is. */
const HOME = 'PATCHDESK_AVA';

type Context = Record<'is' | 'not' | 'deepEqual' | 'true' | 'truthy' | 'throws', (...values: unknown[]) => void>;

const FALSE_CLAIMS: [keyof Context, ...unknown[]][] = [
  ['is', 1, 2],
  ['not', 1, 1],
  ['deepEqual', [1], [2]],
  ['true', false],
  ['truthy', 0],
  ['throws', (): void => {}],
];

export function offerAvaControl(home: string): void {
  process.env[HOME] = home;
}

/** In a worker of AVA, makes false claims once its file's tests are over. AVA's runner is not told of these tests. */
export async function addAvaControl(): Promise<void> {
  const home = process.env[HOME];
  delete process.env[HOME];
  if (!home) return;
  // In a thread of AVA 8, an `import` would end only after the tests.
  const load = (name: string) => {
    const path = `${home}/lib/${name}.js`;
    return 'require_module' in process.features && process.features.require_module
      ? require(path)
      : import(pathToFileURL(path).href);
  };
  const [{ default: Runner }, { default: Test }] = await Promise.all([load('runner'), load('test')]);
  const passes = async ([name, ...values]: (typeof FALSE_CLAIMS)[number]): Promise<boolean> => {
    const fn = (context: Context): void => context[name](...values);
    return (await new Test({ fn, title: 'control', metadata: { type: 'test' } }).run()).passed;
  };
  const { emit } = Runner.prototype;
  Runner.prototype.emit = function (event: string, ...values: unknown[]): unknown {
    if (event !== 'finish') return emit.call(this, event, ...values);
    // With an AVA whose tests are made otherwise, no control is reported.
    return Promise.all(FALSE_CLAIMS.map(passes))
      .then((results) => noteControl(!results.includes(true) && assertionsWork()))
      .catch(() => {})
      .then(() => emit.call(this, event, ...values));
  };
}
