import type { Halt } from '../frames.ts';
import type { Emscripten, Exports, Imports, Settings } from './emscripten.ts';
import { type Devices, Files } from './files.ts';
import { confineImports } from './imports.ts';
import { Halted, type Host, HostError, loadAsset } from './port.ts';
import { Snapshot } from './snapshot.ts';

const GROWTH = 1.25;
/** Growth while Python starts is small, because every later reset pays for the whole memory. */
const BOOT_GROWTH = 1;
const ENTRY = 'run_one_check()';

export type CreateRuntime = (settings: Settings) => Promise<Emscripten>;

type CFunction = (first: number, second: number, third: number) => number;

/**
 * Pyodide's build of CPython, started through the C API. Pyodide's own start-up is left out, since all that it adds
 * is the bridge between Python and JavaScript.
 */
export class Interpreter {
  private runtime!: Emscripten;
  private exports!: Exports;
  private files!: Files;
  private stackTop = 0;
  private memoryCeiling = Number.POSITIVE_INFINITY;

  static async load(host: Host, create: CreateRuntime, environment: object, devices: Devices) {
    const self = new Interpreter();
    const module = new WebAssembly.Module(loadAsset(host, 'pyodide.asm.wasm'));
    self.runtime = await create({
      noInitialRun: true,
      API: { config: {}, runtimeEnv: { IN_SHELL: true } },
      preRun: [({ ENV }) => Object.assign(ENV, environment)],
      instantiateWasm(offered, done) {
        const confined = confineImports(module, offered.env ?? {}, self.ownImports(host));
        const instance = new WebAssembly.Instance(module, {
          ...offered,
          env: confined,
          wasi_snapshot_preview1: confined,
        } as WebAssembly.Imports);
        self.exports = instance.exports as unknown as Exports;
        done(instance, module);
      },
    });
    self.stackTop = self.exports.__stack_pointer.value;
    self.files = new Files(self.runtime.FS, loadAsset(host, 'python_stdlib.zip'), devices);
    return self;
  }

  get memoryBytes(): number {
    return this.runtime.HEAPU8.length;
  }

  /** Starts Python and runs the source that defines `run_one_check`. Returns nothing if that source raised. */
  boot(source: Uint8Array): Snapshot | undefined {
    this.files.reset();
    this.exports.Py_InitializeEx(0);
    const entry = this.store(Uint8Array.from(ENTRY, (character) => character.charCodeAt(0)));
    if (this.exports.PyRun_SimpleString(this.store(source)) !== 0) return undefined;
    return Snapshot.take(this.runtime.HEAPU8, entry);
  }

  /** Restores all state: the memory, the stack pointer, the files and the descriptors. */
  reset(snapshot: Snapshot): void {
    if (this.memoryBytes < snapshot.memoryBytes) this.runtime.growMemory(snapshot.memoryBytes);
    snapshot.restore(this.runtime.HEAPU8);
    this.exports.__stack_pointer.value = this.stackTop;
    this.files.reset();
  }

  runCheck(snapshot: Snapshot, memoryBytes: number): Halt {
    this.memoryCeiling = snapshot.memoryBytes + memoryBytes;
    this.files.allow(memoryBytes);
    try {
      const hasRaised = this.exports.PyRun_SimpleString(snapshot.entry) !== 0;
      return hasRaised ? { kind: 'exited', code: 1 } : { kind: 'returned' };
    } catch (error) {
      if (error instanceof HostError) throw error;
      return error instanceof Halted ? error.halt : { kind: 'crashed', detail: String(error) };
    }
  }

  private store(text: Uint8Array): number {
    const address = this.exports.malloc(text.length + 1) >>> 0;
    this.runtime.HEAPU8.set([...text, 0], address);
    return address;
  }

  private ownImports(host: Host): Imports {
    const functions: CFunction[] = [];
    return {
      emscripten_resize_heap: (wanted: number) => this.grow(wanted >>> 0),
      random_get: (address: number, length: number) => {
        host.randomize(this.runtime.HEAPU8.subarray(address >>> 0, (address >>> 0) + (length >>> 0)));
        return 0;
      },
      // ctypes asks for a callback as it loads. A real one would take a place in the function table, which no reset clears.
      ffi_closure_alloc_js: (bytes: number) => this.exports.malloc(bytes),
      // On Node 20 every call of a built-in function comes through here, and a look-up in the table is slow.
      _PyEM_TrampolineCall_JS: (index: number, first: number, second: number, third: number) => {
        functions[index] ??= this.exports.__indirect_function_table.get(index) as CFunction;
        return functions[index](first, second, third);
      },
    };
  }

  /** A refusal reaches Python as a MemoryError. */
  private grow(wanted: number): boolean {
    if (wanted > this.memoryCeiling) return false;
    const ample = Math.ceil(this.memoryBytes * (Number.isFinite(this.memoryCeiling) ? GROWTH : BOOT_GROWTH));
    return Boolean(this.runtime.growMemory(Math.min(this.memoryCeiling, Math.max(wanted, ample))));
  }
}
