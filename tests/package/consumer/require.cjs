const { writeFileSync } = require('node:fs');
const bits = require('tensorbits');
const { openModelFile } = require('tensorbits/node');

import('./report.mjs').then(async ({ checkModel, report, tinyModel }) => {
  writeFileSync('tiny.safetensors', tinyModel());
  await checkModel(openModelFile('tiny.safetensors'));
  console.log(report(bits));
});
