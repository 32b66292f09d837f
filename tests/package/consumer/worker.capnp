using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (services = [(name = "main", worker = (
  compatibilityDate = "2025-01-01",
  modules = [
    (name = "worker.mjs", esModule = embed "worker.mjs"),
    (name = "report.mjs", esModule = embed "report.mjs"),
    (name = "node_modules/tensorbits/dist/core.js", esModule = embed "node_modules/tensorbits/dist/core.js"),
    (name = "node_modules/tensorbits/dist/tensorbits.wasm", wasm = embed "node_modules/tensorbits/dist/tensorbits.wasm"),
  ],
))]);
