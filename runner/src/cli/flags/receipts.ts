import { Option } from 'commander';

export function receiptsOption(description: string): Option {
  return new Option('--receipts <file-or-url>', `${description} (may be repeated)`).argParser(
    (place, earlier: string[] = []) => [...earlier, place],
  );
}
