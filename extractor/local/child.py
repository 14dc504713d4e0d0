"""The server's own process. It ends when its standard input closes, however the parent died."""

import json
import os
import signal
import sys
import threading

import xllamacpp


def exit_with_parent() -> None:
    sys.stdin.buffer.read()
    os._exit(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    config = json.loads(sys.stdin.buffer.readline())
    watcher = threading.Thread(target=exit_with_parent, daemon=True)
    watcher.start()

    params = xllamacpp.CommonParams()
    params.model.path = config["weights"]
    params.hostnames, params.port, params.api_keys = ["127.0.0.1"], 0, [config["key"]]
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = config["threads"]
    # llama.cpp's arithmetic depends on what else is in a batch, and on how much of a prompt was
    # cached. With neither, an answer does not depend on the other abstracts.
    params.n_parallel, params.cache_prompt = 1, False
    params.n_ctx = config["context"]
    params.cache_ram_mib = 0  # it would keep up to 8 GB of prompts that never come again
    params.verbosity = 1
    params.ui = params.warmup = False

    try:
        server = xllamacpp.Server(params)
    except Exception as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(1)  # an ordinary exit would wait for the watcher's read
    kinds = xllamacpp.ggml_backend_dev_type
    gpus = (kinds.GGML_BACKEND_DEVICE_TYPE_GPU, kinds.GGML_BACKEND_DEVICE_TYPE_IGPU)
    has_gpu = any(device["type"] in gpus for device in xllamacpp.get_device_info())
    print(f"\nready {server.listening_address} {'gpu' if has_gpu else 'cpu'}", flush=True)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # nobody reads the pipe from here on
    watcher.join()


if __name__ == "__main__":
    main()
