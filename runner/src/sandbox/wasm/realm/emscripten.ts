/** The parts of Pyodide's Emscripten runtime that the realm uses. The version of Pyodide is pinned. */

export interface FileNode {
  contents: Uint8Array;
  usedBytes: number;
  node_ops: Record<string, unknown>;
  stream_ops: Record<string, unknown>;
  pipe?: unknown;
}

export interface FileStream {
  node: FileNode;
  position: number;
  flags: number;
}

export type Transfer = (stream: FileStream, heap: Int8Array, offset: number, length: number, at?: number) => number;

export interface Device {
  read?: Transfer;
  write?: Transfer;
  llseek?(): number;
}

export interface FileSystem {
  root: FileNode | null;
  streams: (FileStream | null)[];
  nameTable: unknown[];
  nextInode: number;
  currentPath: string;
  ignorePermissions: boolean;
  filesystems: { MEMFS: MemoryFiles };
  ErrnoError: new (errno: number) => object;
  write: Transfer;
  createNode(...values: unknown[]): FileNode;
  mount(type: MemoryFiles, options: object, path: string): void;
  lookupPath(path: string): { node: FileNode };
  mkdir(path: string): void;
  create(path: string, mode: number): FileNode;
  mkdev(path: string, device: number): void;
  makedev(major: number, minor: number): number;
  registerDevice(device: number, operations: Device): void;
  open(path: string, flags: number): FileStream;
}

export interface MemoryFiles {
  expandFileStorage(node: FileNode, capacity: number): void;
  resizeFileStorage(node: FileNode, size: number): void;
}

export type Imports = Record<string, unknown>;

export interface Settings {
  noInitialRun: true;
  API: object;
  preRun: ((runtime: Emscripten) => void)[];
  instantiateWasm(
    imports: Record<string, Imports>,
    done: (instance: WebAssembly.Instance, module: WebAssembly.Module) => void,
  ): void;
}

export interface Emscripten {
  FS: FileSystem;
  ENV: Record<string, string>;
  HEAPU8: Uint8Array;
  growMemory(bytes: number): unknown;
}

/** What the WebAssembly instance exports. */
export interface Exports {
  memory: WebAssembly.Memory;
  __indirect_function_table: WebAssembly.Table;
  __stack_pointer: WebAssembly.Global;
  malloc(bytes: number): number;
  Py_InitializeEx(signals: number): void;
  PyRun_SimpleString(source: number): number;
}

/** Emscripten's numbers, which are not Linux's. */
export const Errno = { noAccess: 2, noNetwork: 40, noSystemCall: 52, readOnly: 69 } as const;
