import { writeModel } from 'tensorbits/models';
import { blobOf } from '../../../model/worker/blob.js';
import { tensorOf } from '../../../model/worker/open.js';
import { countOf } from '../../../numeric.js';
import type { ReportProgress } from '../../../workers/protocol.js';
import { fileFormatOf, type Recipe } from '../recipe.js';
import type { SliceAddress } from '../types.js';
import { compare } from './compare.js';
import { compress, roundTrip } from './compress.js';
import { matrixAt, pictureAt } from './reading.js';

const NUMPY_DTYPE = /^(bool|u?int(8|16|32|64)|float(16|32|64))$/;

interface Trial {
  address: SliceAddress;
  recipe: Recipe;
}

export const inspectService = {
  /** A failure is left for `read` to report. */
  preload: (address: SliceAddress, report: ReportProgress) =>
    matrixAt(address, report).then(
      () => true,
      () => false,
    ),
  read: pictureAt,
  compress: async ({ address, recipe }: Trial) => compress(await matrixAt(address), recipe),
  compare: async (address: SliceAddress) => compare(await matrixAt(address)),
  async writeCompressed({ address, recipe, name }: Trial & { name: string }): Promise<Blob> {
    const { stored } = roundTrip(await matrixAt(address), recipe);
    return blobOf(writeModel(fileFormatOf(recipe), [[name, stored]]));
  },
  async writeNpy(address: SliceAddress, report: ReportProgress): Promise<Blob> {
    const tensor = await tensorOf(address.source, address.index);
    const expectedSize = NUMPY_DTYPE.test(tensor.encoding) ? tensor.byteLength : 4 * countOf(tensor.shape);
    const file = writeModel('npy', { tensor });
    return blobOf(file, (size) => report({ fraction: size / Math.max(size, expectedSize) }));
  },
};
