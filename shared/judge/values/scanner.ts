import { type Text, type Value, ValueError } from './value.ts';

const SPACE = /(?:\s|#[^\n]*|\\\n){1,4096}/y;
const NAME = /[\p{ID_Start}_]\p{ID_Continue}{0,999}/uy;
const STRING_START = /(rb|br|[rbu])?('''|"""|'|")/iy;
const PLAIN = /[^\\'"\n]+/y;
const ESCAPE = /\\(?:x([0-9a-fA-F]{2})|([0-7]{1,3})|u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8})|([\s\S]))/y;
const SIMPLE = new Map(
  Object.entries({
    '\n': '',
    '\\': '\\',
    "'": "'",
    '"': '"',
    a: '\x07',
    b: '\b',
    f: '\f',
    n: '\n',
    r: '\r',
    t: '\t',
    v: '\v',
  }),
);

/** Reads Python's tokens from left to right. */
export class Scanner {
  private at = 0;

  constructor(private readonly text: string) {}

  fail(problem: string): never {
    throw new ValueError(`${problem} at character ${this.at + 1}`);
  }

  /** The next character that is not white space, or '' at the end. */
  peek(): string {
    if (this.text[this.at] === ' ') this.at++;
    const code = this.text.charCodeAt(this.at);
    if (code <= 32 || code === 35 || code === 92) while (this.here(SPACE));
    return this.text[this.at] ?? '';
  }

  take(token: string): boolean {
    this.peek();
    if (!this.text.startsWith(token, this.at)) return false;
    this.at += token.length;
    return true;
  }

  expect(token: string): void {
    if (!this.take(token)) this.fail(`expected ${token} but found ${this.peek() || 'the end'}`);
  }

  end(): void {
    if (this.peek() !== '') this.fail(`unexpected ${this.peek()}`);
  }

  /** Consumes a sticky pattern, if it comes next. */
  match(pattern: RegExp): RegExpExecArray | null {
    this.peek();
    return this.here(pattern);
  }

  name(): string | null {
    return this.match(NAME)?.[0] ?? null;
  }

  /** Consumes `name=`, if it comes next. */
  keyword(): string | null {
    const start = this.at;
    const name = this.name();
    if (name !== null && this.take('=')) return name;
    this.at = start;
    return null;
  }

  /** Consumes a string or bytes literal, with any that adjoin it. */
  string(): Value | null {
    let start = this.match(STRING_START);
    if (!start) return null;
    const isBytes = /b/i.test(start[1] ?? '');
    const text: Text = { kind: 'str', value: '' };
    for (; start; start = this.match(STRING_START)) {
      if (/b/i.test(start[1] ?? '') !== isBytes) this.fail('bytes and text cannot be joined');
      this.stringBody(text, start[2] ?? '', /r/i.test(start[1] ?? ''), isBytes);
    }
    return isBytes ? { kind: 'bytes', value: text.value } : text;
  }

  private stringBody(text: Text, quote: string, isRaw: boolean, isBytes: boolean): void {
    let last = '';
    while (!this.text.startsWith(quote, this.at)) {
      const next = this.text[this.at];
      if (next === undefined || (next === '\n' && quote.length === 1)) this.fail('a string is not closed');
      const piece = next === '\\' ? this.escape(isRaw, isBytes) : this.plain(isBytes);
      if (/^[\udc00-\udfff]/.test(piece) && /[\ud800-\udbff]/.test(last)) {
        text.splits ??= [];
        text.splits.push(text.value.length);
      }
      text.value += piece;
      last = piece.at(-1) ?? last;
    }
    this.at += quote.length;
  }

  private plain(isBytes: boolean): string {
    const piece = this.here(PLAIN)?.[0] ?? this.text.charAt(this.at++);
    if (isBytes && /[\u0080-\uffff]/.test(piece)) this.fail('bytes hold ASCII characters only');
    return piece;
  }

  private escape(isRaw: boolean, isBytes: boolean): string {
    const [whole, hex, octal, short, long, other] = this.here(ESCAPE) ?? this.fail('a string is not closed');
    if (isRaw || (isBytes && (short ?? long))) return whole;
    if (other !== undefined) {
      if ((isBytes ? 'x' : 'xuUN').includes(other)) this.fail(`the escape ${whole} is incomplete or not supported`);
      return SIMPLE.get(other) ?? whole;
    }
    const code = octal ? Number.parseInt(octal, 8) : Number.parseInt(hex ?? short ?? long ?? '', 16);
    if (code > (isBytes ? 0xff : 0x10ffff)) this.fail(`the escape ${whole} is out of range`);
    return String.fromCodePoint(code);
  }

  private here(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text);
    if (found) this.at = pattern.lastIndex;
    return found;
  }
}
