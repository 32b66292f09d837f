import * as library from '../dist/index.js';
import { resultsOf } from './results.js';

const packed = library.pack([-4, 3, 0], 'int3', { bitOrder: 'msb' });
postMessage({ results: resultsOf(library), packed }, [packed.data.buffer]);
