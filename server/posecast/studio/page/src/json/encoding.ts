// A file's bytes as text, and back to the same bytes. It tells encodings apart as DecodeText in import/files.cc does.
export interface Encoding {
  units: "utf-8" | "utf-16le" | "utf-16be";
  hasMark: boolean;
}

export const plainUtf8: Encoding = { units: "utf-8", hasMark: false };

const mark = "\ufeff";
// A byte that is not UTF-8, as in a comment that was typed in a Windows code page, is kept as a lone surrogate.
const strayBase = 0xdc00;
const strayByte = /([\udc80-\udcff])/u;

function fromUtf8(bytes: Uint8Array): string {
  const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
  const attempt = (part: Uint8Array): string | undefined => {
    try {
      return decoder.decode(part);
    } catch {
      return undefined;
    }
  };
  let text = attempt(bytes);
  if (text !== undefined) return text;
  text = "";
  for (let at = 0; at < bytes.length;) {
    const lead = bytes[at] ?? 0;
    const length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : lead >= 0xc0 ? 2 : 1;
    const character = attempt(bytes.subarray(at, at + length));
    text += character ?? String.fromCharCode(strayBase + lead);
    at += character === undefined ? 1 : length;
  }
  return text;
}

export function decode(bytes: Uint8Array): { text: string; encoding: Encoding } {
  const [first, second] = bytes;
  const isBig = (first === 0xfe && second === 0xff) || (first === 0 && second !== 0);
  const isLittle = (first === 0xff && second === 0xfe) || (first !== 0 && second === 0);
  const units = isBig ? "utf-16be" : isLittle ? "utf-16le" : "utf-8";
  const text = units === "utf-8" ? fromUtf8(bytes) : new TextDecoder(units, { ignoreBOM: true }).decode(bytes);
  const hasMark = text.startsWith(mark);
  return { text: hasMark ? text.slice(1) : text, encoding: { units, hasMark } };
}

export function encode(content: string, { units, hasMark }: Encoding): Uint8Array {
  const text = (hasMark ? mark : "") + content;
  if (units === "utf-8") {
    const bytesOf = (part: string, index: number): number[] =>
      index % 2 === 1 ? [part.charCodeAt(0) - strayBase] : [...new TextEncoder().encode(part)];
    return Uint8Array.from(text.split(strayByte).flatMap(bytesOf));
  }
  const view = new DataView(new ArrayBuffer(2 * text.length));
  for (let i = 0; i < text.length; ++i) view.setUint16(2 * i, text.charCodeAt(i), units === "utf-16le");
  return new Uint8Array(view.buffer);
}

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; ++i) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

export const toBase64 = (bytes: Uint8Array): string =>
  btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
