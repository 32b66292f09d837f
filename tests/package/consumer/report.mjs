/** Uses an entry of the package, and describes the results in one line. */
export function report({ cast, densify, fromCoo, pack, TensorError, unpack }) {
  const parts = [
    ['lsb', 'msb', 'mindspore'].map((bitOrder) => pack([7, 8], 'uint4', { bitOrder }).data[0]).join(' '),
    unpack(pack([-8, 7], 'int4')).data.join(),
    densify(fromCoo({ shape: [2, 2], indices: [1], values: [5] })).data.join(),
    cast([1], 'float16').data.join(),
  ];
  try {
    pack([16], 'uint4');
  } catch (error) {
    parts.push(error instanceof TensorError ? error.code : error);
  }
  return parts.join(' | ');
}

/** A safetensors file whose one tensor holds a float16 1. */
export function tinyModel() {
  const header = new TextEncoder().encode('{"w":{"dtype":"F16","shape":[1],"data_offsets":[0,2]}}');
  return Uint8Array.of(header.length, 0, 0, 0, 0, 0, 0, 0, ...header, 0, 0x3c);
}

export async function checkModel(opening) {
  const { data } = await (await opening).tensors[0].readFloat32();
  if (data.join() !== '1') throw new Error(`the model holds ${data}`);
}
