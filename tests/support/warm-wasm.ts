// Makes the wasm sandbox's snapshot before the tests start. Otherwise every worker makes it at the same time.
import { callsOf } from '../../runner/src/sandbox/sandbox.ts';
import { openWasm } from '../../runner/src/sandbox/wasm/open.ts';

const sandbox = openWasm({ jobs: 1 });
await callsOf(sandbox).prepare();
await sandbox.close();
