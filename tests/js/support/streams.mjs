import assert from 'node:assert/strict';
import { TensorError } from 'tensorbits';

export async function chunksThrough(stream, chunks) {
  const results = [];
  for await (const chunk of ReadableStream.from(chunks).pipeThrough(stream)) results.push(chunk);
  return results;
}

export const through = async (stream, chunks) => (await chunksThrough(stream, chunks)).flatMap((chunk) => [...chunk]);

/** Cuts an array into pieces whose lengths go round `lengths`, which are not all 0. */
export function cut(array, lengths) {
  const pieces = [];
  for (let at = 0; at < array.length; at += pieces.at(-1).length)
    pieces.push(array.slice(at, at + lengths[pieces.length % lengths.length]));
  return pieces;
}

export const fails = (code, promise, message) =>
  assert.rejects(promise, (error) => {
    assert.ok(error instanceof TensorError, error?.stack);
    assert.equal(error.code, code, error.message);
    assert.match(error.message, message);
    return true;
  });
