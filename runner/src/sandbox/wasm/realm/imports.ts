import { Errno, type Imports } from './emscripten.ts';
import { Halted } from './port.ts';

/** Emscripten's own functions that Python keeps. Each touches only the heap, the clock or the in-memory files. */
const KEPT = new Set(
  `environ_sizes_get environ_get clock_res_get clock_time_get emscripten_date_now emscripten_get_now
  _tzset_js _timegm_js _mktime_js _localtime_js _gmtime_js emscripten_get_heap_max _emscripten_get_progname
  fd_close fd_read fd_write fd_sync fd_fdstat_get fd_seek fd_pread fd_pwrite _mmap_js _munmap_js _msync_js
  __syscall_openat __syscall_fcntl64 __syscall_ioctl __syscall_faccessat __syscall_chdir __syscall_fchdir
  __syscall_chmod __syscall_fchmod __syscall_fchmodat2 __syscall_fchownat __syscall_fchown32 __syscall_dup
  __syscall_dup3 __syscall_fdatasync __syscall_fstat64 __syscall_stat64 __syscall_newfstatat __syscall_lstat64
  __syscall_ftruncate64 __syscall_truncate64 __syscall_getcwd __syscall_getdents64 __syscall_mkdirat __syscall_mknodat
  __syscall_pipe __syscall_poll __syscall_fadvise64 __syscall_fallocate __syscall_readlinkat __syscall_unlinkat
  __syscall_rmdir __syscall_renameat __syscall_statfs64 __syscall_fstatfs64 __syscall_symlinkat __syscall_utimensat
  __syscall_getuid32_js __syscall_umask_js __call_sighandler _Py_emscripten_runtime ffi_call_js`.split(/\s+/),
);

const SOCKET_CALLS = `socket accept4 bind connect getpeername getsockname getsockopt listen recvfrom recvmsg sendmsg sendto`;
const NAME_NOT_FOUND = -2;
const FFI_FAILURE = 1;
const ABORT_STATUS = 134;

/** Functions that fail, or do nothing, in a way that C code expects. */
const ANSWERS: Record<string, number | null> = {
  ...Object.fromEntries(SOCKET_CALLS.split(' ').map((call) => [`__syscall_${call}`, -Errno.noNetwork])),
  getaddrinfo: NAME_NOT_FOUND,
  getnameinfo: NAME_NOT_FOUND,
  getprotobyname: 0,
  _emscripten_lookup_name: 0,
  _emscripten_system: -Errno.noSystemCall,
  _dlopen_js: 0,
  _dlsym_js: 0,
  ffi_closure_free_js: 0,
  ffi_prep_closure_loc_js: FFI_FAILURE,
  _setitimer_js: 0,
  _emscripten_runtime_keepalive_clear: 0,
  _Py_CheckEmscriptenSignals_Helper: 0,
  __hiwire_deduplicate_new: null,
  _try_fcntl64: 0,
  _try_shutdown: 0,
  _maybe_connect_async: null,
  _maybe_poll_async: null,
  _maybe_recvfrom_async: null,
  _maybe_sendto_async: null,
};

function exit(code: number): never {
  throw new Halted({ kind: 'exited', code: code & 0xff });
}

/**
 * The only functions that the WebAssembly instance can call. Whatever is not named here ends the check, and that
 * includes Pyodide's whole bridge to JavaScript: Python never holds a JavaScript object, so none can outlive a check.
 */
export function confineImports(module: WebAssembly.Module, offered: Imports, own: Imports): Imports {
  const replaced: Imports = { ...own, exit, proc_exit: exit, _abort_js: () => exit(ABORT_STATUS) };
  const confine = (name: string): unknown => {
    if (name in replaced) return replaced[name];
    if (KEPT.has(name)) return offered[name];
    const answer = ANSWERS[name];
    if (answer !== undefined) return () => answer;
    return () => {
      throw new Halted({ kind: 'crashed', detail: `the sandbox forbids ${name}` });
    };
  };
  const functions = WebAssembly.Module.imports(module).filter(({ kind }) => kind === 'function');
  return Object.fromEntries(functions.map(({ name }) => [name, confine(name)]));
}
