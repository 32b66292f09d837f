import * as bits from 'tensorbits';
import { openModel } from 'tensorbits/models';
import { checkModel, report, tinyModel } from './report.mjs';

globalThis.finished = checkModel(openModel(tinyModel())).then(() => report(bits));
