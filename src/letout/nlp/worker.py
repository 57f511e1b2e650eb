"""The child process that holds torch and spaCy. It answers each line of JSON with another until its input closes."""

import json
import os
import sys
from base64 import b64encode
from collections.abc import Callable
from functools import lru_cache
from typing import Any

Model = Callable[[list[str]], list[bytes]]


def _encoder(name: str, local_files_only: bool) -> Model:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(name, local_files_only=local_files_only)

    def encode(texts: list[str]) -> list[bytes]:
        vectors = model.encode(texts, batch_size=32, normalize_embeddings=True, show_progress_bar=False)
        return [vector.astype("<f4").tobytes() for vector in vectors]

    return encode


def _entities(name: str, local_files_only: bool) -> Model:
    from transformers import AutoModelForTokenClassification, AutoTokenizer, pipeline

    recognise = pipeline(
        "token-classification",
        model=AutoModelForTokenClassification.from_pretrained(name, local_files_only=local_files_only),
        tokenizer=AutoTokenizer.from_pretrained(name, local_files_only=local_files_only, model_max_length=256),
        aggregation_strategy="first",
    )

    def find(texts: list[str]) -> list[bytes]:
        found = recognise(texts, batch_size=64)
        return [json.dumps([(e["entity_group"], e["start"], e["end"]) for e in of_text]).encode() for of_text in found]

    return find


def _phrases(venues: str, local_files_only: bool) -> Model:
    # spaCy imports torch, so it belongs here too.
    from letout.nlp.phrases import Phrases

    return Phrases(json.loads(venues))


TASKS = {"embed": _encoder, "entities": _entities, "phrases": _phrases}


@lru_cache(maxsize=8)
def _model(task: str, name: str) -> Model:
    # A model that is on disk is used without a word to the network.
    try:
        return TASKS[task](name, True)
    except (OSError, ValueError):
        return TASKS[task](name, False)


def _reply(task: str, model: str, texts: list[str]) -> dict[str, Any]:
    try:
        return {"answers": [b64encode(answer).decode() for answer in _model(task, model)(texts)]}
    except Exception as error:
        return {"error": (str(error).strip() or repr(error)).splitlines()[0]}


def serve() -> None:
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    # Whatever the libraries print must not mix with the replies.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    for line in sys.stdin:
        print(json.dumps(_reply(**json.loads(line))), file=replies, flush=True)


if __name__ == "__main__":
    serve()
    # Unloading torch takes a second, and nothing is left to save.
    os._exit(0)
