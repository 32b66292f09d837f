import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { ROOT, temporaryFolder } from './helpers.mjs';
import { writeHollowModel } from './writers/hollow.mjs';

const MIB = 2 ** 20;

function inChild(script, path) {
  const program = `
    import { open } from 'node:fs/promises';
    import { openModel } from 'tensorbits/models';
    import { openModelFile } from 'tensorbits/node';
    const path = process.argv[1];
    const result = {};
    ${script}
    console.log(JSON.stringify({ ...result, memory: 1024 * process.resourceUsage().maxRSS }));`;
  return JSON.parse(execFileSync(process.execPath, ['--input-type=module', '-e', program, path], { cwd: ROOT }));
}

for (const format of ['safetensors', 'gguf']) {
  test(`${format}: the end of a 5 GiB file takes little memory and few bytes`, (t) => {
    const path = writeHollowModel(join(temporaryFolder(t), 'large'), format, [5 * MIB, 256]);
    const { memory, bytesRead, ...values } = inChild(
      `const [large, last] = (await openModelFile(path)).tensors;
       result.last = [...(await last.readFloat32()).data];
       result.rowShape = (await large.readFloat32({ rows: [large.shape[0] - 2, large.shape[0]] })).shape;

       const file = await open(path);
       result.bytesRead = 0;
       const read = async (offset, length) => {
         result.bytesRead += length;
         return (await file.read(new Uint8Array(length), 0, length, offset)).buffer;
       };
       await (await openModel({ size: (await file.stat()).size, read })).tensors[1].readFloat32();
       await file.close();`,
      path,
    );
    assert.deepEqual(values, { last: [1, 2, 3], rowShape: [2, 256] });
    assert.ok(bytesRead < 8192, `${bytesRead} bytes were read`);
    assert.ok(memory < 150 * MIB, `${memory / MIB} MiB were used`);
    t.diagnostic(`${bytesRead} bytes read, ${Math.round(memory / MIB)} MiB of memory`);
  });
}

test('a read of 256 MiB does not hold the stored values beside the result', (t) => {
  const path = writeHollowModel(join(temporaryFolder(t), 'large'), 'gguf', [MIB / 4, 256]);
  const script = 'result.bytes = (await (await openModelFile(path)).tensors[0].readFloat32()).data.byteLength;';
  const { memory, bytes } = inChild(script, path);
  assert.equal(bytes, 256 * MIB);
  assert.ok(memory < bytes + 200 * MIB, `${memory / MIB} MiB were used`);
  t.diagnostic(`${Math.round(memory / MIB)} MiB of memory`);
});
