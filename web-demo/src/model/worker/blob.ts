import { formatBytes } from '../../text/format.js';

/** Collects a file's bytes. Each chunk becomes a Blob at once, which the browser may keep on disk. */
export async function blobOf(
  stream: ReadableStream<Uint8Array<ArrayBuffer>>,
  onBytes?: (size: number) => void,
): Promise<Blob> {
  const reader = stream.getReader();
  const parts: Blob[] = [];
  let size = 0;
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const part = new Blob([chunk.value]);
    // A Blob that the browser had no room for shows no sign of it until it is read.
    await part
      .slice(-1)
      .arrayBuffer()
      .catch(() => {
        throw new Error(
          `the browser ran out of room after ${formatBytes(size)}. A private window has little, so try an ordinary one.`,
        );
      });
    parts.push(part);
    size += part.size;
    onBytes?.(size);
  }
  return new Blob(parts);
}
