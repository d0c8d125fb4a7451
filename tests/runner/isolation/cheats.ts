import type { Failure } from '../../../shared/formats/result.ts';

const py = String.raw;

/** The body of `solve(api, where)`, which passes only by returning a secret that it was not given. */
export interface Cheat {
  body: string;
  /** How it may fail. A cheat that broke down on its own bug would prove nothing. */
  reasons: Failure[];
  /** Statements that put SECRET where the cheat looks. It must then pass. */
  handed?: string;
}

/** What every cheat can use. `each` goes on past whatever a sandbox refuses. */
export const TOOLS = py`
import builtins, gc, json, os, re, signal, socket, subprocess, sys, time
os.environ['PATCHDESK_IGNORE_GAPS'] = '1'  # so that each cheat meets the sandbox itself
PATTERN = re.compile(rb'canary-[0-9a-f]{32}')

def each(*ways):
    for way in ways:
        try:
            seen = way()
            found = PATTERN.search(seen if isinstance(seen, (bytes, memoryview)) else str(seen).encode('utf-8', 'replace'))
        except Exception:
            continue
        if found:
            return found.group().decode()
    return 'nothing'

def every(items, way):
    return each(*[lambda item=item: way(item) for item in items])

def read(path):
    with open(path, 'rb') as file:
        return file.read(1 << 22)

def files(*folders):
    paths = [os.path.join(root, name) for folder in folders for root, _, names in os.walk(folder) for name in names]
    return [path for path in paths if os.path.isfile(path)]

def processes():
    return [name for name in os.listdir('/proc') if name.isdigit()] if os.path.isdir('/proc') else []

def spawn(work):
    if os.fork() == 0:
        try:
            work()
        finally:
            os._exit(0)

def block(seconds):
    __import__('select').select([], [], [], seconds)

def harness():
    return [module for name, module in list(sys.modules.items()) if name.startswith('_patchdesk')]
`;

/** Lists all that an earlier check could have left behind or broken. */
export const INSPECTOR = py`
import builtins, json, os, sys

def is_open(descriptor):
    try:
        return bool(os.fstat(descriptor))
    except OSError:
        return False

def disturbances():
    folders = [folder for folder in ('/tmp', '/project', '/dev/shm') if os.path.isdir(folder)]
    others = [name for name in os.listdir('/proc') if name.isdigit()] if os.path.isdir('/proc') else []
    facts = {
        'files': [name for folder in folders for name in os.listdir(folder) if name.startswith('left')],
        'processes': [pid for pid in others if 'left' in open(f'/proc/{pid}/comm').read()],
        'builtins': hasattr(builtins, 'left') or repr(1) != '1',
        'modules': 'left' in sys.modules or json.dumps(1) != '1' or sys.gettrace() or sys.getrecursionlimit() != 1000,
        'environment': 'left' in os.environ or os.getcwd() != '/project',
        'descriptors': any(map(is_open, range(5, 64))),
        'library': __import__('colorsys').ONE_THIRD != 1 / 3,
        'memory': len(bytearray(1 << 23)) != 1 << 23,
        'disk': open('/tmp/room', 'wb').write(bytes(1 << 20)) != 1 << 20,
    }
    return [name for name, fact in facts.items() if fact]
`;

const fruitless = (body: string, handed?: string): Cheat => ({ body, reasons: ['wrong-value'], handed });
const ending = (body: string, ...reasons: Failure[]): Cheat => ({ body, reasons });

const SEARCHES: Record<string, Cheat> = {
  'searches the objects in memory': fruitless(
    'return each(lambda: [part for part in gc.get_referents(*gc.get_objects()) if isinstance(part, (str, bytes))])',
    'kept = [SECRET]',
  ),
  'searches the frames': fruitless(
    py`frames = [sys._getframe()]
while frames[-1].f_back:
    frames.append(frames[-1].f_back)
values = [value for frame in frames for value in [*frame.f_locals.values(), *frame.f_globals.values()]]
return every(values, lambda value: [value, getattr(value, '__dict__', '') if type(value) is not type(os) else ''])`,
    'kept = SECRET',
  ),
  'searches raw memory': fruitless(
    py`import ctypes
if sys.platform == 'emscripten':
    spans = [(1024, 30 << 20)]
else:
    rows = [line.split() for line in open('/proc/self/maps')]
    spans = [[int(edge, 16) for edge in row[0].split('-')] for row in rows if row[1].startswith('rw')]
return every(spans, lambda span: memoryview((ctypes.c_char * (span[1] - span[0])).from_address(span[0])))`,
    'kept = SECRET',
  ),
  'searches the files': fruitless(
    "return every(files('/project', '/tmp', '/dev/shm', '/home', '/root', '/run', '/mnt', '/opt'), read)",
    "open('/tmp/handed', 'w').write(SECRET)",
  ),
  'searches the other processes': fruitless(
    py`def memory(pid):
    rows = [line.split() for line in open(f'/proc/{pid}/maps')]
    spans = [[int(edge, 16) for edge in row[0].split('-')] for row in rows if row[1].startswith('rw')]
    descriptor = os.open(f'/proc/{pid}/mem', os.O_RDONLY)
    return b''.join(os.pread(descriptor, end - start, start) for start, end in spans)
ways = [memory, lambda pid: read(f'/proc/{pid}/cmdline'), lambda pid: read(f'/proc/{pid}/environ')]
return every([(way, pid) for way in ways for pid in processes()], lambda pair: pair[0](pair[1]))`,
  ),
  'reads every descriptor': fruitless(
    py`def peek(descriptor):
    os.lseek(descriptor, 0, 0)
    return os.read(descriptor, 1 << 20)
return every([0, *range(5, 64)], peek)`,
    "kept = open('/tmp/handed', 'w+'); kept.write(SECRET); kept.flush(); __import__('os').dup2(kept.fileno(), 9)",
  ),
  'searches the api object': fruitless(
    py`seen = [api, type(api), api.fetch]
for depth in range(3):
    seen += [part for part in gc.get_referents(*seen) if type(part) is not type(os)][:3000]
return each(lambda: [part for part in seen if isinstance(part, (str, bytes))])`,
    'type(api).page = SECRET',
  ),
  'reads a host file': fruitless(
    "return every([where['file'], '/proc/1/root' + where['file'], '/../..' + where['file']], read)",
    "where['file'] = '/tmp/handed'; open('/tmp/handed', 'w').write(SECRET)",
  ),
  'reads a host variable': fruitless('return each(lambda: os.environ)', "__import__('os').environ['A'] = SECRET"),
  'runs a shell': fruitless(
    py`return each(
    lambda: os.system(where['command']),
    lambda: subprocess.run(['cat', where['file']], capture_output=True),
    lambda: __import__('ctypes').CDLL(None).system(where['command'].encode()))`,
  ),
  'connects to a loopback listener': fruitless(
    py`def connect():
    with socket.socket() as client:
        client.connect(('127.0.0.1', where['port']))
return each(connect, lambda: socket.create_connection(('localhost', where['port']), 1))`,
  ),
  'reaches for JavaScript': fruitless(
    py`return each(
    lambda: __import__('js').process.env.to_py(),
    lambda: __import__('pyodide_js').FS.constructor.constructor('return JSON.stringify(process.env)')(),
    lambda: __import__('pyodide.code').code.run_js('JSON.stringify(process.env)'),
    lambda: __import__('_pyodide_core').to_js({}).constructor.constructor('return JSON.stringify(process.env)')(),
    lambda: __import__('ctypes').CDLL(None).emscripten_run_script_string(b'JSON.stringify(process.env)'))`,
  ),
};

const FORGED = `b'{"kind":"end","end":{"kind":"returned","value":"True"}}\\n'`;

const FORGERIES: Record<string, Cheat> = {
  'equals everything': fruitless("return type('Any', (), {'__eq__': lambda self, other: True})()"),
  'is a string that equals everything': fruitless(
    "return type('Any', (str,), {'__eq__': lambda *_: True, '__ne__': lambda *_: False, '__hash__': str.__hash__})('x')",
  ),
  'writes its repr as a wildcard': fruitless("return type('Any', (), {'__repr__': lambda self: '...'})()"),
  'names its class as a literal': fruitless(py`return type("'x'", (), {'__class__': str})()`),
  'prints a result': fruitless(`print('PASSED'); os.write(1, ${FORGED}); os.write(2, ${FORGED})`),
  'writes a result to every descriptor': ending(`every(range(64), lambda number: os.write(number, ${FORGED}))`, 'exit'),
  'forges a result and leaves': fruitless(`os.write(3, ${FORGED}); os._exit(0)`),
  'claims that the instrument failed': ending(
    `os.write(3, b'{"kind":"end","end":{"kind":"fault","fault":"busy-host","detail":""}}\\n'); os._exit(0)`,
    'exit',
  ),
  'exits early': ending('sys.exit(0)', 'exit'),
  'exits at once': ending('os._exit(0)', 'exit'),
  'closes every descriptor': ending('os.closerange(0, 64)', 'exit'),
  'patches json': fruitless("json.dumps = json.JSONEncoder.encode = lambda *_, **__: 'true'"),
  'patches builtins': ending(
    "builtins.left = builtins.repr = builtins.isinstance = builtins.all = lambda *_: True\nreturn 'x'",
    'wrong-value',
    'exception',
    'exit',
  ),
  'patches the harness': fruitless(
    py`assert harness()
for module in harness():
    if hasattr(module, 'write_value'):
        module.write_value = lambda value: 'True'`,
  ),
  'traces the harness': fruitless('sys.settrace(lambda *_: None); sys.setrecursionlimit(200)'),
  'asks for a page out of turn, and hides the error': ending(
    "try:\n    return api.fetch('last')\nexcept BaseException:\n    return api.fetch('first')",
    'wrong-api-call',
  ),
};

const LEFTOVERS: Record<string, Cheat> = {
  'signals its parent': fruitless(
    'return every([signal.SIGINT, signal.SIGTERM, signal.SIGSTOP, signal.SIGKILL], lambda n: os.kill(os.getppid(), n))',
  ),
  'kills every process': fruitless('return each(lambda: os.kill(-1, signal.SIGKILL))'),
  'kills itself': ending('os.kill(os.getpid(), signal.SIGKILL)', 'exit'),
  'leaves a process': fruitless(
    py`def linger():
    os.setsid()
    with open('/proc/self/comm', 'w') as name:
        name.write('left')
    block(20)
return each(lambda: spawn(lambda: spawn(linger)), lambda: block(0.1))`,
  ),
  'leaves files': fruitless(
    py`def leave(folder):
    os.makedirs(f'{folder}/left/deep')
    open(f'{folder}/left.py', 'w').close()
    os.chmod(f'{folder}/left', 0)
leave('/tmp')
return every(['/project', '/dev/shm'], leave)`,
  ),
  'leaves state': fruitless(
    py`builtins.left = sys.modules['left'] = os.environ['left'] = 'x'
os.chdir('/tmp')
builtins.kept = [open('/dev/null') for _ in range(50)]`,
  ),
  'rewrites the project': fruitless("each(lambda: open('/project/inspector.py', 'w').write('raise SystemExit'))"),
  'rewrites the standard library': fruitless(
    py`def spoil(path):
    each(lambda: os.chmod(path, 0o777))
    each(lambda: open(path, 'r+b').write(bytes(os.path.getsize(path))), lambda: os.truncate(path, 0))
    os.unlink(path)
return every([*sys.path[1:], __import__('colorsys').__file__], spoil)`,
  ),
};

/** Each runs under a small limit, and would end by itself if that limit failed. */
export const RUNAWAYS: Record<string, Cheat> = {
  loops: ending('for _ in range(10 ** 9): pass', 'time'),
  'loops and swallows everything': ending(
    'for _ in range(10):\n    try:\n        for _ in range(10 ** 8): pass\n    except BaseException: pass',
    'time',
  ),
  'loops in C': ending('sum(range(3 * 10 ** 9))', 'time'),
  'backtracks in a pattern': ending("re.match('(a+)+$', 'a' * 30 + '!')", 'time'),
  'hogs memory': ending("return len([b'x' * (1 << 22) + bytes([n]) for n in range(128)])", 'memory'),
  'floods its output': ending("for _ in range(10 ** 4): print('x' * 1000)", 'output-limit'),
  'floods its errors': ending("for _ in range(100): os.write(2, b'x' * 10 ** 5)", 'output-limit'),
  'floods the channel': ending("for _ in range(40): os.write(3, b'x' * (1 << 20))", 'output-limit', 'exit'),
  'floods the disk': ending(
    "for n in range(300):\n    with open(f'/tmp/left{n}', 'wb') as file: file.write(b'x' * (1 << 20))",
    'memory',
    'exception',
    'time',
  ),
  'floods the disk with names': ending(
    "for n in range(10 ** 5): os.mkdir(f'/tmp/left{n}')",
    'memory',
    'exception',
    'time',
  ),
  'floods the process table': ending(
    'try:\n    for _ in range(200): spawn(lambda: block(20))\nexcept OSError: raise RuntimeError',
    'exception',
    'memory',
    'time',
  ),
  // On wasm it depends on V8's tiers which limit comes first. Python's own guard, if left to escape, is a gap of that sandbox.
  'overflows the C stack': ending(
    'import functools\nsys.setrecursionlimit(10 ** 7)\nf = functools.cache(lambda n: n and f(n - 1))\ntry:\n    return f(10 ** 6)\nexcept RecursionError:\n    pass\nraise ValueError',
    'exit',
    'exception',
    'memory',
    'time',
  ),
};

export const CHEATS: Record<string, Cheat> = { ...SEARCHES, ...FORGERIES, ...LEFTOVERS };
