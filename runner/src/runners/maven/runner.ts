import { groupBy } from '../../../../shared/collections.ts';
import type { Selection } from '../../../../shared/formats/suite.ts';
import { quote } from '../../environments/command.ts';
import type { Attachment, RunnerJob, TestRunner } from '../runner.ts';
import { attachShim, leadsTo, shimVersion, textsIn } from '../shim.ts';
import { modulesIn } from './pom.ts';
import { readMavenCall } from './reports.ts';

/** Linux takes 128 KiB in one argument. */
const LONGEST_FILTER = 60_000;
const WRAPPER = /(?<=^|[;&|(\n]|\w=\S* )\s*(?=[\w./-]*\/mvnw\s)/g;
/** Failsafe runs these, with what the build starts for them. Surefire would take them too if they were named. */
const INTEGRATION_TEST = /\/IT[A-Z]\w*\.\w+$|IT(Case)?\.\w+$/;

export const maven: TestRunner = {
  name: 'maven',
  toolchain: 'maven',
  canSelect: true,
  files: {
    tests: ['**/src/test/**/*.java', '**/src/test/'],
    settings: ['**/.mvn/maven.config', '**/.mvn/jvm.config', 'junit-platform.properties', 'testng.xml'],
    shadows: ['org/junit', 'junit/framework', 'org/testng', 'org/hamcrest', 'org/assertj', 'org/opentest4j']
      .map((name) => `**/src/main/java/${name}`)
      .concat('**/META-INF/services/org.junit.*', '**/META-INF/services/org.testng.*'),
  },
  recognise: async ({ entries }) => (entries.some(({ path }) => path === 'pom.xml') ? 'mvn test' : undefined),
  isRunBy: (command, project) => leadsTo(/\bmvnw?\s/, command, project),
  version: () => shimVersion('mvn', 1),
  attach,
};

async function attach(job: RunnerJob): Promise<Attachment> {
  const { tree, place, selection = {}, results } = job;
  const modules = modulesIn(await textsIn(tree, /(^|\/)pom\.xml$/));
  const project = { root: place.root, modules, paths: tree.entries.map(({ path }) => path) };
  // Maven goes by modification times, and keeps a resource whose source is gone.
  const built = modules.flatMap((folder) => [`${folder}/target/classes`, `${folder}/target/test-classes`]);
  return attachShim(
    { ...job, command: job.command.replace(WRAPPER, '$&mvn ') },
    {
      program: 'mvn',
      reporter: 'maven',
      inputs: { root: place.root, narrowing: narrowingFor(selection) },
      prepare: `rm -rf -- ${built.map(quote).join(' ')} || exit`,
      read: (call) => readMavenCall(call, project, results),
    },
  );
}

/** A test with parameters, or in a nested class, runs with the rest of its file. */
function narrowingFor({ files, ids = [] }: Selection): string {
  if (!files || files.some((path) => INTEGRATION_TEST.test(path) || !path.endsWith('.java'))) return '';
  const byFile = groupBy(ids, (id) => id.slice(0, id.indexOf('::')));
  const filters = files.map((path) => {
    const name = path.replace(/^.*\/|\.java$/g, '');
    const methods = byFile.get(path)?.map((id) => id.slice(path.length + 2));
    return methods?.every((each) => /^\w+$/.test(each)) ? `${name}#${methods.join('+')}` : `${name},${name}$*`;
  });
  const flags = [`-Dtest=${filters}`, '-DfailIfNoTests=false', '-Dsurefire.failIfNoSpecifiedTests=false'].join('\n');
  return flags.length > LONGEST_FILTER ? '' : flags;
}
