import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { serve } from '../models/server.mjs';
import { writeFloatModel } from '../models/writers/index.mjs';
import { COMMAND } from './support.mjs';

const MODEL = writeFloatModel('safetensors', [{ name: 'weights', shape: [1], data: Float32Array.of(1) }]);
const tokensSeenBy = ({ requests }) => [...new Set(requests.splice(0).map(({ headers }) => headers.authorization))];

test('HF_ENDPOINT is the Hub, and HF_TOKEN goes there alone', async (t) => {
  const other = await serve(t, { 'o/n/resolve/main/model.safetensors': MODEL });
  const hub = await serve(t, {}, ({ url }, response) =>
    response.writeHead(302, { location: other.origin + url }).end(),
  );
  const env = { ...process.env, HF_ENDPOINT: hub.origin, HF_TOKEN: 'secret' };
  for (const [args, tokens] of [
    [['hf://o/n'], ['Bearer secret']],
    [[hub.url('o/n/blob/main/model.safetensors')], ['Bearer secret']],
    [['hf://o/n', '--header', 'Authorization: Bearer own'], ['Bearer own']],
    [[other.url('o/n/resolve/main/model.safetensors')], []],
  ]) {
    const { stdout } = await promisify(execFile)(process.execPath, [COMMAND, 'list', ...args], { env });
    assert.match(stdout, /^weights /m);
    assert.deepEqual([tokensSeenBy(hub), tokensSeenBy(other)], [tokens, [undefined]]);
  }
});
