// Declares the browser's base64 methods, which TypeScript's own library does not declare yet.

interface Uint8ArrayConstructor {
  fromBase64(text: string): Uint8Array<ArrayBuffer>;
}

interface Uint8Array {
  toBase64(): string;
}
