import assert from 'node:assert/strict';
import { copyFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { root } from '../../scripts/lib/shell.mjs';
import { packTarball, projectWith, tool } from './support/project.mjs';

const project = projectWith(packTarball());
symlinkSync(join(root, 'node_modules/onnxruntime-web'), join(project, 'node_modules/onnxruntime-web'), 'junction');

function compile(file, options) {
  const compilerOptions = { strict: true, noEmit: true, target: 'es2022', types: [], ...options };
  writeFileSync(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions, files: [file] }));
  assert.equal(tool('typescript/bin/tsc', ['--project', '.'], project), '');
}

const STRICTEST = { exactOptionalPropertyTypes: true, noUncheckedIndexedAccess: true };

for (const [name, file, options] of [
  ['an ES module under nodenext', 'consumer.mts', { module: 'nodenext', ...STRICTEST }],
  ['CommonJS under nodenext', 'consumer.cts', { module: 'nodenext' }],
  ['a bundler', 'consumer.ts', { module: 'esnext', moduleResolution: 'bundler' }],
]) {
  test(`the types follow the dtype for ${name}`, () => {
    copyFileSync(join(project, 'types.ts'), join(project, file));
    // onnxruntime's own declarations need packages that are not installed here.
    compile(file, { ...options, skipLibCheck: true });
  });
}

test("the declarations need neither the DOM's types nor Node's", () => {
  writeFileSync(join(project, 'bare.mts'), "export * from 'tensorbits';\nexport { init } from 'tensorbits/core';\n");
  compile('bare.mts', { module: 'nodenext', lib: ['es2022'] });
});

test('the declarations of the model readers are sound', () => {
  writeFileSync(
    join(project, 'models.mts'),
    "export * from 'tensorbits/models';\nexport { openModelFile } from 'tensorbits/node';\n",
  );
  compile('models.mts', { module: 'nodenext' });
});
