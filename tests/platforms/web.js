// Replays a recording with the npm package's own WebAssembly, in Node.js or in a browser.
//
// The C program is a side module: it has no memory of its own, and imports the player's functions. This file does a
// dynamic linker's work, and gives it a part of the player's memory.

const DATA_BYTES = 1 << 16;
const STACK_BYTES = 1 << 16;

/** Starts the package's "watching" or "predicting" build. Returns its memory, and its functions under their C names. */
export async function load(build) {
  const module = await (await import(`./node_modules/posecast/wasm/${build}.js`)).default();
  const functions = Object.entries(module).filter(([name]) => name.startsWith("_"));
  return { memory: module.wasmMemory, ...Object.fromEntries(functions.map(([name, each]) => [name.slice(1), each])) };
}

/** Returns the transcript of `recording`. `library` is what `load` gave, and `program` is the module. */
export async function replay(library, program, recording) {
  const fields = [];
  const bits = new DataView(new ArrayBuffer(8));
  const textAt = (pointer) => {
    const bytes = new Uint8Array(library.memory.buffer, pointer);
    return new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0)));
  };
  const pointer = (value) => new WebAssembly.Global({ value: "i32", mutable: true }, value);

  // The program calls the player through pointers, which are indices in a table. A function that this build lacks is null.
  const table = new WebAssembly.Table({ element: "anyfunc", initial: 1 });
  const addresses = new Proxy({}, { get: (_, name) => pointer(name in library ? table.grow(1, library[name]) : 0) });
  const { instance } = await WebAssembly.instantiate(program, {
    "GOT.func": addresses,
    env: {
      ...library,
      __indirect_function_table: table,
      __table_base: 1,
      __memory_base: library.malloc(DATA_BYTES),
      __stack_pointer: pointer((library.malloc(STACK_BYTES) + STACK_BYTES) & ~15),
      replay_begin: (_, kind) => fields.push(`\n${textAt(kind)}`),
      replay_text: (_, text) => fields.push(`\t${textAt(text)}`),
      replay_integer: (_, integer) => fields.push(`\t${BigInt.asUintN(64, integer)}`),
      replay_number: (_, number) => {
        bits.setFloat64(0, number);
        fields.push(`\t${bits.getBigUint64(0)}`);
      },
    },
  });
  instance.exports.__wasm_apply_data_relocs?.();

  const copy = library.malloc(recording.length);
  new Uint8Array(library.memory.buffer).set(recording, copy);
  if (!instance.exports.play(copy, recording.length)) throw new Error(`A call failed: ${fields.slice(-2).join("")}`);
  return fields.join("");
}
