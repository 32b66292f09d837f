import * as core from './node_modules/tensorbits/dist/core.js';
import compiled from './node_modules/tensorbits/dist/tensorbits.wasm';
import { report } from './report.mjs';

await core.init(compiled);

export default {
  test() {
    console.log(report(core));
  },
};
