// The server here answers as huggingface_hub's source expects the Hub to.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { openModel } from 'tensorbits/models';
import { assertRefused, assertValues, floatsOf, openTensor, sequence } from './helpers.mjs';
import { answer, countingNetwork, serve } from './server.mjs';
import { INDEX, writeShards } from './writers/checkpoints.mjs';
import { writeFloatModel } from './writers/index.mjs';

const modelOf = (value) => writeFloatModel('safetensors', [{ name: 'w', shape: [1], data: Float32Array.of(value) }]);
const SHARDS = writeShards([
  [{ name: 'v', dtype: 'F32', shape: [1], data: Float32Array.of(0) }],
  [{ name: 'w', dtype: 'F32', shape: [1], data: Float32Array.of(7) }],
]);
const FILES = {
  'o/n/resolve/main/model.safetensors': modelOf(1),
  'o/n/resolve/v1.0/model.safetensors': modelOf(2),
  'o/n/resolve/refs%2Fpr%2F3/model.safetensors': modelOf(3),
  'o/n/resolve/main/unet/model.safetensors': modelOf(4),
  'o/n/resolve/main/a%20b%23.safetensors': modelOf(5),
  'datasets/o/n/resolve/main/x.safetensors': modelOf(6),
  'old/resolve/main/model.safetensors': modelOf(8),
  ...Object.fromEntries(Object.entries(SHARDS).map(([name, bytes]) => [`o/sharded/resolve/main/${name}`, bytes])),
};

test('each form of address stands for its /resolve/ URL', async () => {
  for (const [address, value] of Object.entries({
    'hf://o/n': 1,
    'hf://o/n/': 1,
    'hf://models/o/n/model.safetensors': 1,
    'hf://o/n@v1.0': 2,
    'hf://o/n@refs/pr/3/model.safetensors': 3,
    'hf://o/n@refs%2Fpr%2F3': 3,
    'hf://o/n/unet': 4,
    'hf://o/n/a b#.safetensors': 5,
    'hf://datasets/o/n/x.safetensors': 6,
    'hf://o/sharded': 7,
    [`hf://o/sharded/${INDEX}`]: 7,
    'https://huggingface.co/o/n': 1,
    'https://hf.co/o/n/tree/v1.0': 2,
    'https://huggingface.co/o/n/tree/main/unet?library=x': 4,
    'https://huggingface.co/o/n/blob/refs%2Fpr%2F3/model.safetensors': 3,
    'https://huggingface.co/o/n/blob/main/a%20b%23.safetensors': 5,
    'https://huggingface.co/o/n/resolve/main/model.safetensors?download=true': 1,
    'https://huggingface.co/datasets/o/n/blob/main/x.safetensors': 6,
    'https://huggingface.co/old/blob/main/model.safetensors': 8,
    'https://huggingface.co/old/tree/main': 8,
  })) {
    for (const hub of [undefined, 'http://127.0.0.1/mirror/']) {
      const root = hub ?? 'https://huggingface.co/';
      // It opens no socket.
      const network = countingNetwork(FILES);
      function fetch(url, init) {
        assert.ok(url.startsWith(root), url);
        return network.fetch(url.replace(root, 'http://127.0.0.1/'), init);
      }
      assert.deepEqual(await floatsOf(await openTensor(address, 'w', { fetch, hub })), [value], address);
    }
  }
});

test('the pages of another site stand for themselves, and a bad address is refused', async (t) => {
  const site = await serve(t, { 'o/n/blob/main/m': modelOf(1) });
  await assertValues(await openTensor(site.url('o/n/blob/main/m')), [1]);
  for (const address of ['hf://', 'hf://name', 'hf://o/n@', 'hf://o/n/../../x.gguf'])
    await assertRefused(openModel(address, { hub: site.origin }), /expected hf:\/\/OWNER\/NAME/, 'ARGUMENT');
  await assertRefused(openModel('hf://o/n', { hub: site.origin }), /"model.safetensors" or .*404/, 'IO');
  await assertRefused(openModel(site.url('m'), { hub: 'mirror' }), /hub is/, 'ARGUMENT');
});

test("a refusal has the server's message as text, and says how to give a token", async (t) => {
  const site = await serve(t, {});
  for (const [status, code, message, hint] of [
    [401, 'GatedRepo', 'Access to model o/n is restricted.', true],
    [404, 'RepoNotFound', 'Repository not found', true],
    [404, 'RevisionNotFound', 'Invalid rev id:\tx', false],
  ]) {
    site.handle = (_, response) =>
      response.writeHead(status, { 'x-error-code': code, 'x-error-message': message }).end();
    const error = await openModel('hf://o/n', { hub: site.origin }).catch((reason) => reason);
    assert.equal(error.code, 'IO');
    assert.ok(error.message.includes(JSON.stringify(message)), error.message);
    assert.equal(/Bearer TOKEN.*HF_TOKEN/.test(error.message), hint);
  }
});

const ROWS = writeFloatModel('safetensors', [
  { name: 'w', shape: [64, 4096], data: new Float32Array(2 ** 18).map((_, i) => i) },
]);

test('a link that is signed for one range is refused once, and the token never reaches it', async (t) => {
  let refusals = 0;
  const store = await serve(t, { blob: ROWS }, (request, response, bytes) => {
    if (request.url.endsWith(`?range=${request.headers.range}`)) return answer(request, response, bytes);
    refusals++;
    return response.writeHead(403).end();
  });
  const hub = await serve(t, {}, ({ headers }, response) =>
    response.writeHead(302, { location: store.url(`blob?range=${headers.range}`) }).end(),
  );
  const tensor = await openTensor('hf://o/n', 'w', { hub: hub.origin, headers: { authorization: 'Bearer x' } });
  for (const indices of [[10, 30, 50], [20], [40, 60]])
    assert.deepEqual(
      await floatsOf(tensor, { indices }),
      indices.flatMap((row) => sequence(4096, (i) => 4096 * row + i)),
    );
  assert.equal(refusals, 1);
  assert.ok(hub.requests.every(({ headers }) => headers.authorization === 'Bearer x'));
  assert.ok(store.requests.every(({ headers }) => !headers.authorization));
});

describe('waiting', { concurrency: true }, () => {
  test('a rate limit is waited for, and a long one is named', async (t) => {
    let until;
    const site = await serve(t, { m: modelOf(1) }, (request, response, bytes) => {
      until ??= Date.now() + 1900;
      if (bytes && Date.now() >= until) return answer(request, response, bytes);
      return response.writeHead(429, { ratelimit: `"resolvers";r=0;t=${bytes ? 2 : 240}` }).end();
    });
    await assertValues(await openTensor(site.url('m')), [1]);
    await assertRefused(openModel(site.url('other')), /429, and the server asks to wait 240 s/, 'IO');
  });

  test('a server that falls silent is an error, before its headers or within its body', async (t) => {
    const site = await serve(t, { m: ROWS });
    const options = { timeout: 1500 };
    const tensor = await openTensor(site.url('m'), 'w', options);
    site.handle = (request, response) => {
      if (request.url !== '/mute') response.writeHead(206, { 'content-length': 1000 }).write('some');
    };
    const waits = [openModel(site.url('mute'), options), openModel(site.url('m'), options), tensor.readFloat32()];
    await Promise.all(waits.map((wait) => assertRefused(wait, /sent nothing for 1.5 s/, 'IO')));
    site.handle = answer;
    assert.equal((await floatsOf(tensor, { rows: [1, 2] }))[0], 4096);
    await assertRefused(openModel(site.url('m'), { timeout: 0 }), /timeout is 0/, 'ARGUMENT');
  });

  test('a server that is slow but not silent is waited for', async (t) => {
    const bytes = modelOf(1);
    const site = await serve(t, {}, async (_, response) => {
      for (const byte of bytes)
        await new Promise((resolve) => setTimeout(resolve, 2000 / bytes.length, response.write(Uint8Array.of(byte))));
      response.end();
    });
    await assertValues(await openTensor(site.url('m'), 'w', { timeout: 1000 }), [1]);
  });
});

test('the wait for a silent server is 30 s by default', async (t) => {
  t.mock.timers.enable({ apis: ['setInterval'] });
  let onRequest;
  const asked = new Promise((resolve) => (onRequest = resolve));
  const opening = openModel('http://127.0.0.1/m', { fetch: () => new Promise(onRequest) });
  await asked;
  t.mock.timers.tick(30_000);
  await assertRefused(opening, /sent nothing for 30 s/, 'IO');
});
