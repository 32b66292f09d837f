import { type ConvertedTensor, convertModel } from 'tensorbits/models';
import type { ModelSource } from '../../model/types.js';
import { blobOf } from '../../model/worker/blob.js';
import { openSource } from '../../model/worker/open.js';
import { formatBytes } from '../../text/format.js';
import type { ReportProgress } from '../../workers/protocol.js';
import type { Wish } from './targets.js';

export interface Account {
  tensors: ConvertedTensor[];
  bytesBefore: number;
  bytesAfter: number;
}

export async function shrink(
  { source, wish: { format, ...options } }: { source: ModelSource; wish: Wish },
  report: ReportProgress,
): Promise<{ account: Account; file: Blob }> {
  const account: Account = { tensors: [], bytesBefore: 0, bytesAfter: 0 };
  // Opened afresh, since a model's progress counts all that it has ever read. The values are checked before any is written.
  const model = await openSource(source, {
    onProgress({ loaded, total }) {
      account.bytesBefore = total;
      if (account.bytesAfter === 0) report({ fraction: loaded / total / 2, detail: `${formatBytes(loaded)} checked` });
    },
  });
  const stream = convertModel(model, format, { ...options, onTensor: (tensor) => account.tensors.push(tensor) });
  const file = await blobOf(stream, (size) => {
    account.bytesAfter = size;
    const share = Math.min(1, account.tensors.length / Math.max(1, model.tensors.length));
    report({ fraction: (1 + share) / 2, detail: `${formatBytes(size)} written` });
  });
  return { account, file };
}
