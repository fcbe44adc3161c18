// Turns a file's bytes into text, and that text back into the same bytes.

// Says how a file's text is stored.
export interface Encoding {
  charset: "utf-8" | "utf-16le" | "utf-16be";
  hasByteOrderMark: boolean;
}

export const plainUtf8: Encoding = { charset: "utf-8", hasByteOrderMark: false };

const byteOrderMark = "\ufeff";
const encoder = new TextEncoder();
// Decodes `bytes` as `charset`, and keeps any byte order mark in the text.
const decodeAs = (charset: Encoding["charset"], bytes: Uint8Array): string =>
  new TextDecoder(charset, { ignoreBOM: true }).decode(bytes);

// A UTF-8 file may hold invalid bytes, such as a comment that was typed in a Windows code page. TextDecoder would lose
// them, so each is kept in the text as the lone surrogate `escapeBase + byte`, which valid UTF-8 never decodes to.
const escapeBase = 0xdc00;
const escapedByte = /([\udc80-\udcff])/u;

// Decodes UTF-8, and escapes each byte that is not part of a valid character.
function decodeUtf8(bytes: Uint8Array): string {
  const whole = decodeAs("utf-8", bytes);
  if (!whole.includes("\ufffd")) return whole;
  let text = "";
  for (let rest = bytes; rest[0] !== undefined;) {
    const [character] = decodeAs("utf-8", rest.subarray(0, 4));
    const encoded = encoder.encode(character);
    const isValid = encoded.every((byte, i) => byte === rest[i]);
    text += isValid ? character : String.fromCharCode(escapeBase + rest[0]);
    rest = rest.subarray(isValid ? encoded.length : 1);
  }
  return text;
}

// Returns a file's text without its byte order mark, and the encoding to save it in. TextDecoder must be told the
// encoding. UTF-16 is known by its mark, or by the zero byte in its first character, which in JSON is always ASCII.
export function decode(bytes: Uint8Array): { text: string; encoding: Encoding } {
  const [first, second] = bytes;
  const isBigEndian = (first === 0xfe && second === 0xff) || (first === 0 && second !== 0);
  const isLittleEndian = (first === 0xff && second === 0xfe) || (first !== 0 && second === 0);
  const charset = isBigEndian ? "utf-16be" : isLittleEndian ? "utf-16le" : "utf-8";
  const text = charset === "utf-8" ? decodeUtf8(bytes) : decodeAs(charset, bytes);
  const hasByteOrderMark = text.startsWith(byteOrderMark);
  return { text: hasByteOrderMark ? text.slice(1) : text, encoding: { charset, hasByteOrderMark } };
}

// Encodes `content` as a file's bytes. It is the inverse of `decode`, and restores the invalid bytes that were escaped.
export function encode(content: string, { charset, hasByteOrderMark }: Encoding): Uint8Array {
  const text = (hasByteOrderMark ? byteOrderMark : "") + content;
  if (charset === "utf-8") {
    // Splitting at a captured pattern puts the escaped bytes at the odd indices.
    const parts = text.split(escapedByte);
    return Uint8Array.from(
      parts.flatMap((part, i) => (i % 2 ? part.charCodeAt(0) - escapeBase : [...encoder.encode(part)])),
    );
  }
  // TextEncoder writes only UTF-8, but a string's own code units are UTF-16.
  const view = new DataView(new ArrayBuffer(2 * text.length));
  for (let i = 0; i < text.length; ++i) view.setUint16(2 * i, text.charCodeAt(i), charset === "utf-16le");
  return new Uint8Array(view.buffer);
}
