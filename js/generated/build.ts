export const SOURCE_HASH = 'a22dd99091ecac60c719d8b3fcd27ea5ae3027047a3d65827814d62ff741dcad';
export const BUILD_ID = 170057113;
