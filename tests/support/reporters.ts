import { openCopy } from '../../runner/src/sandbox/host/environment.ts';
import { runSuite, type SuiteJob } from '../../runner/src/suites/run.ts';
import { Repository } from '../../runner/src/system/repository.ts';
import { TEST_STATUSES } from '../../shared/formats/suite.ts';
import { HOST_ENV } from './suites.ts';

/** Runs a command on the host in a project of the given files. `statuses` holds each test's status by id. */
export async function reportOf(
  files: Record<string, string>,
  command: string,
  {
    selection,
    isDistinct,
    attach,
    ...more
  }: Partial<SuiteJob['suite']> & Pick<SuiteJob, 'selection' | 'isDistinct' | 'attach'> = {},
) {
  const repository = await Repository.open();
  const entries = await Promise.all(Object.entries(files).map(([path, text]) => repository.store(path, text)));
  const tree = await repository.snapshot(await repository.edit(null, [], entries));
  const environment = await openCopy({ spec: {}, start: tree }, tree);
  try {
    const usePython = more.runner ? '' : `PATH='${HOST_ENV.PATH}'; `;
    const suite = { command: `${usePython}${command}`, seconds: 120, ...more };
    const report = await runSuite(environment, { suite, tree, selection, isDistinct, attach });
    const pairs = report.files.flatMap((file) =>
      TEST_STATUSES.flatMap((status) => (file[status] ?? []).map((id) => [id, status])),
    );
    const broken = report.files.filter((file) => file.broken).map((file) => file.path);
    return { ...report, statuses: Object.fromEntries(pairs), broken };
  } finally {
    await environment.close();
  }
}
