// What the views of models ask of their workers. Each view starts one of its own, so that none waits for another.
import { list } from './model/worker/open.js';
import { inspectService } from './views/inspect/worker/service.js';
import { shrink } from './views/shrink/service.js';
import { similarService } from './views/similar/service.js';
import { serve } from './workers/serve.js';

const service = { list, shrink, ...inspectService, ...similarService };

export type ModelService = typeof service;
serve(service);
