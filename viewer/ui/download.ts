/** Downloads a file that was made in the page. */
export function download(name: string, content: string | Uint8Array): void {
  const url = URL.createObjectURL(new Blob([content as BlobPart], { type: 'application/octet-stream' }));
  const anchor = Object.assign(document.createElement('a'), { href: url, download: name.replace(/[^\w.-]+/g, '-') });
  anchor.click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}
