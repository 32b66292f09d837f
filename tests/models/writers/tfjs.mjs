import { concat } from './bytes.mjs';
import { jsonBytes } from './checkpoints.mjs';

/** The files of a model whose groups are lists of manifest entries, each with its `data`. */
export function writeTfjs(groups, shardBytes = 16) {
  const files = {};
  const weightsManifest = groups.map((weights, group) => {
    const bytes = concat(weights.map(({ data }) => data));
    const paths = [];
    for (let at = 0; at < bytes.length; at += shardBytes) {
      paths.push(`group${group + 1}-shard${paths.length + 1}.bin`);
      files[paths.at(-1)] = bytes.slice(at, at + shardBytes);
    }
    return { paths, weights: weights.map(({ data: _, ...entry }) => entry) };
  });
  return { 'model.json': jsonBytes({ format: 'graph-model', modelTopology: { node: [] }, weightsManifest }), ...files };
}
