"""python -m training: makes the local reader's weights."""

import json
from argparse import ArgumentParser
from functools import cache
from pathlib import Path

import torch
from platformdirs import user_cache_path
from safetensors.numpy import load_file, save

from memories.providers import local_model, reader_model
from memories.providers.graphs import deberta, tokenizer
from memories.providers.reader_format import Tokenizer
from training.corpus import Corpus
from training.examples import Examples
from training.network import Network
from training.train import train


def main() -> None:
    parser = ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, default=reader_model.WEIGHTS)
    parser.add_argument(
        "--float32", action="store_true", help="quicker on a processor without bfloat16"
    )
    parser.add_argument(
        "--last-round-from",
        type=Path,
        metavar="WEIGHTS",
        help="skip the epochs, and start from these",
    )
    options = parser.parse_args()
    torch.manual_seed(options.seed)

    checkpoint = reader_model.checkpoint(reader_model.BASE_MODEL)
    embedder = local_model.LocalModel(local_model.DEFAULT_MODEL, user_cache_path("memoryhub"))
    examples = Examples(
        Corpus.read(Path(__file__).parent / "text"),
        Tokenizer(tokenizer.sentencepiece_model(checkpoint)),
        cache(lambda text: embedder.embed([text])[0]),
        options.seed,
    )
    config = json.loads((checkpoint / "config.json").read_text())
    dtype = torch.float32 if options.float32 else torch.bfloat16
    network = Network(config, deberta.base_weights(checkpoint), dtype)
    if options.last_round_from:
        network.load(load_file(options.last_round_from))
    else:
        train(network, [examples.epoch() for _ in range(options.epochs)], options.seed)
    train(network, [examples.last_round()], options.seed, pace=0.25)
    options.out.write_bytes(save(network.export()))


main()
