// The native programs that the benchmark is timed against and that open the files we write. They come from conda-forge.
import { join } from 'node:path';
import { run } from './shell.mjs';
import { cached, condaPrefix } from './toolchain.mjs';

const PACKAGES = [
  'python=3.12',
  'numpy=2.4.6',
  'scipy=1.18.1',
  'safetensors=0.8.0',
  'gguf=0.17.1',
  'llama.cpp=9222=cpu*',
];

/** Keeps the numeric libraries from starting threads of their own. */
const ONE_THREAD = { OMP_NUM_THREADS: '1', OPENBLAS_NUM_THREADS: '1', MKL_NUM_THREADS: '1' };

/**
 * Installs the peers unless they are cached. Gives the folder of their programs, the paths of Python and of ggml's
 * shared library, and the environment to run them in.
 */
export function nativePeers() {
  const prefix = condaPrefix('peers-1', PACKAGES);
  const bin = join(prefix, 'bin');
  return {
    bin,
    python: join(bin, 'python3'),
    ggml: join(prefix, 'lib', `libggml-base.${process.platform === 'darwin' ? 'dylib' : 'so'}`),
    env: { ...process.env, ...ONE_THREAD, PYTHONNOUSERSITE: '1', PYTHONDONTWRITEBYTECODE: '1' },
  };
}

/** The folder to add to `PYTHONPATH` for USearch. Its makers publish it on PyPI. */
export function usearch() {
  return cached('usearch-2.26.6', (folder) => {
    run(nativePeers().python, [
      '-m',
      'pip',
      'install',
      '--quiet',
      '--target',
      folder,
      'usearch==2.26.6',
      'numpy==2.4.6',
    ]);
  });
}
