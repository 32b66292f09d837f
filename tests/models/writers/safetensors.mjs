import { bytesOf, concat, uint64 } from './bytes.mjs';

export function withLength(json) {
  return concat([uint64(bytesOf(json).length), json]);
}

/** Tensors are `{ name, dtype, shape, data }`. One with `size` and no data leaves its bytes to the caller. */
export function writeSafetensors(tensors, metadata) {
  let end = 0;
  const entries = tensors.map(({ name, dtype, shape, data, size = bytesOf(data).length }) => {
    end += size;
    return [name, { dtype, shape, data_offsets: [end - size, end] }];
  });
  if (metadata) entries.unshift(['__metadata__', metadata]);
  const json = `{${entries.map(([name, entry]) => `${JSON.stringify(name)}:${JSON.stringify(entry)}`)}}`;
  return concat([withLength(json), ...tensors.map(({ data = [] }) => data)]);
}
