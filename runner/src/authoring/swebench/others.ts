import { CARGO_OFFLINE } from '../../environments/cargo.ts';
import { MAVEN_OFFLINE, SHARE_HOME, WITHOUT_TESTS } from '../../environments/maven.ts';
import type { Plan } from './plan.ts';
import type { Script } from './script.ts';

/**
 * The harness runs the tests as root with a network, and ours get neither. So each plan first fetches, on the starting
 * code, what the command will need. That may fail, as the command may name a test that the starting code lacks.
 */
type Planner = (script: Script) => Pick<Plan, 'runner' | 'command' | 'install'> | undefined;

const attempt = (command: string): string => `(${command}) || true`;

const go: Planner = ({ tests }) => ({
  runner: 'go',
  command: tests,
  install: ['go mod download', attempt(tests.replaceAll('go test ', 'go test -exec true '))],
});

const cargo: Planner = ({ tests }) => ({
  runner: 'cargo',
  command: tests,
  install: ['cargo fetch', attempt(tests.replaceAll('cargo test ', 'cargo test --no-run ')), ...CARGO_OFFLINE],
});

/** A script calls Maven once for each listed test, through a daemon. Each call runs here, whatever the others did. */
const maven: Planner = ({ tests, builds }) => {
  const calls = tests.split(' && ').map((call) => call.replace(/^mvnd /, 'mvn '));
  const fetching = new Set(calls.map((call) => call.replace(/ -Dtest=\S+|$/, ` ${WITHOUT_TESTS}`)));
  return {
    runner: 'maven',
    command: calls.join('\n'),
    install: [SHARE_HOME, ...[...builds, ...fetching].map(attempt), MAVEN_OFFLINE],
  };
};

/** Corepack fetches a package manager when a user first calls it. */
const node: Planner = ({ tests }) => ({
  runner: 'node',
  command: tests,
  install: /^(yarn|pnpm) /.test(tests) ? [`${tests.split(' ')[0]} --version`] : [],
});

const PLANNERS = new Map<string, Planner>([
  ['gotest', go],
  ['cargo', cargo],
  ['maven', maven],
  ['jest', node],
  ['immutable_js', node],
  ['vitest', node],
  ['tap', (script) => (/\bmocha\b/.test(script.tests) ? node(script) : undefined)],
]);

/** The plan for an instance in another language than Python: its script's own command, under the matching runner. */
export function planOther(parser: string, script: Script): Plan | undefined {
  const { variables, installs, builds } = script;
  const plan = PLANNERS.get(parser)?.(script);
  return (
    plan && {
      runner: plan.runner,
      command: [...variables, ...builds, plan.command].join('\n'),
      install: [...installs, ...plan.install].map((step) => [...variables, step].join('; ')),
    }
  );
}
