import { buildPackage } from './lib/bundle.mjs';

await buildPackage();
