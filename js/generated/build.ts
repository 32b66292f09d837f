export const SOURCE_HASH = '2fcaca29e703ef02091b16d88c4bfd65c9bd557a9896debd6bcea02abea4cdc3';
export const BUILD_ID = 50113698;
