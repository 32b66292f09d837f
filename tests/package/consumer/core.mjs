import * as core from 'tensorbits/core';
import { report } from './report.mjs';

await core.init(new URL(import.meta.resolve('tensorbits/tensorbits.wasm')));
console.log(report(core));
