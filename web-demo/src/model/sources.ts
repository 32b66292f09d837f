import sampleUrl from '@mediapipe/face_detection/face_detection_full_range_sparse.tflite?url';
import { plural } from '../text/format.js';
import type { ModelSource, PickedFiles } from './types.js';

const MOST_NAMED = 3;

let lastId = 0;

export const SAMPLE: ModelSource = {
  id: lastId,
  label: 'face_detection_full_range_sparse.tflite',
  url: new URL(sampleUrl, location.href).href,
};

export function urlSource(url: string): ModelSource {
  return { id: ++lastId, label: url.replace(/^https?:\/\/([^/]*@)?|[?#].*/gi, ''), url };
}

/** Named by the files or the folder that the visitor picked. */
export function filesSource(files: PickedFiles): ModelSource {
  const picked = [...new Set(Object.keys(files).map((path) => path.replace(/\/.*/, '')))].sort();
  const others = picked.length > MOST_NAMED ? ` and ${plural(picked.length - MOST_NAMED, 'more file')}` : '';
  return { id: ++lastId, label: picked.slice(0, MOST_NAMED).join(', ') + others || 'the folder', files };
}
