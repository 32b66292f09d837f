"""Runs NumPy, SciPy, ggml and USearch for bench/native-peer.ts, which sends a JSON request on each line.

Usage: python3 native.py path/to/libggml-base.so

A request with "operation" prepares that job, runs it once and writes its result to a file. Every request is then
answered with the milliseconds of one more run, or with null if this ggml lacks the type.
"""

import ctypes
import json
import sys
import time

import numpy
import scipy.sparse

ggml = ctypes.CDLL(sys.argv[1])


def unpackbits(_size, packed):
    return lambda: numpy.unpackbits(packed, bitorder="little")


def packbits(_size, bits):
    return lambda: numpy.packbits(bits, bitorder="little")


def toarray(layout):
    def prepare(_size, segments, indices, values):
        side = len(segments) // 4 - 1
        matrix = layout((values.view("f4"), indices.view("i4"), segments.view("i4")), shape=(side, side))
        out = numpy.empty((side, side), "f4")
        return lambda: matrix.toarray(out=out)

    return prepare


def ggml_row_function(name):
    function = getattr(ggml, name, None)

    def prepare(size, source):
        out = numpy.empty(size, "u1")
        count = max(size, len(source)) // 4

        def run():
            function(ctypes.c_void_p(source.ctypes.data), ctypes.c_void_p(out.ctypes.data), ctypes.c_int64(count))
            return out

        return run

    return prepare if function else None


class GgmlInit(ctypes.Structure):
    _fields_ = [("size", ctypes.c_size_t), ("buffer", ctypes.c_void_p), ("no_alloc", ctypes.c_bool)]


def ggml_mul_mat(size, type_number, x, weights):
    """ggml's own product on one thread. For quantized weights it first rounds x to 8 bits."""
    cpu = ctypes.CDLL(sys.argv[1].replace("ggml-base", "ggml-cpu"))

    def call(name, *arguments):
        function = getattr(ggml, name)
        function.restype = ctypes.c_void_p
        return ctypes.c_void_p(function(*arguments))

    context = call("ggml_init", GgmlInit(len(weights) + 2**26, None, False))
    columns, rows = len(x) // 4, size // 4

    def matrix(number, height, source):
        tensor = call("ggml_new_tensor_2d", context, number, ctypes.c_int64(columns), ctypes.c_int64(height))
        ctypes.memmove(call("ggml_get_data", tensor), source.ctypes.data, len(source))
        return tensor

    product = call("ggml_mul_mat", context, matrix(int(type_number[0]), rows, weights), matrix(0, 1, x))
    graph = call("ggml_new_graph", context)
    ggml.ggml_build_forward_expand(graph, product)
    out = numpy.ctypeslib.as_array(ctypes.cast(call("ggml_get_data", product), ctypes.POINTER(ctypes.c_float)), [rows])

    def run():
        cpu.ggml_graph_compute_with_ctx(context, graph, 1)
        return out

    return run


def usearch_exact(dtype, metric):
    def prepare(size, query, table):
        from usearch.index import MetricKind, search

        rows = table.view(dtype).reshape(-1, len(query))
        kind = getattr(MetricKind, metric)
        return lambda: search(rows, query.view(dtype), size // 4, kind, exact=True, threads=1).keys.astype("i4")

    return prepare


OPERATIONS = {
    "ggml_mul_mat": ggml_mul_mat,
    "usearch.cosine": usearch_exact("i1", "Cos"),
    "usearch.hamming": usearch_exact("u1", "Hamming"),
    "unpackbits": unpackbits,
    "packbits": packbits,
    "csr.toarray": toarray(scipy.sparse.csr_array),
    "csc.toarray": toarray(scipy.sparse.csc_array),
}

for line in sys.stdin:
    request = json.loads(line)
    if "operation" in request:
        prepare = OPERATIONS.get(request["operation"]) or ggml_row_function(request["operation"])
        if not prepare:
            print("null", flush=True)
            continue
        job = prepare(request["resultBytes"], *(numpy.fromfile(path, "u1") for path in request["inputs"]))
        job().tofile(request["result"])
    start = time.perf_counter()
    job()
    print((time.perf_counter() - start) * 1000, flush=True)
