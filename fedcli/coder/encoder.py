"""Turns names into vectors with a sentence-embedding model in ONNX form, on this machine."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from specs.errors import FedError, InvalidInput
from specs.support.extras import missing_extra

_BATCH = 128
_LONGEST = 64  # tokens


class Encoder:
    """`model` is a folder, or a name on the Hugging Face hub, with tokenizer.json and onnx/model.onnx."""

    def __init__(self, model: str, download: bool = False) -> None:
        try:
            import onnxruntime
            import tokenizers
        except ImportError:
            raise missing_extra("Search by meaning", "embeddings") from None
        words, weights = (_file(model, name, download) for name in ("tokenizer.json", "onnx/model.onnx"))
        try:
            self._tokenizer = tokenizers.Tokenizer.from_file(words).compile()
            self._session = onnxruntime.InferenceSession(weights, providers=["CPUExecutionProvider"])
        except Exception as error:  # neither library has a narrower type
            raise InvalidInput(f"The model {model} cannot be read: {str(error)[:200]}", "Fetch it again.") from None
        self._padding, self._truncation = tokenizers.Padding(), tokenizers.Truncation(max_length=_LONGEST)

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Unit vectors: the mean over each text's tokens. Texts of like length are quickest."""
        return np.concatenate([self._batch(texts[n : n + _BATCH]) for n in range(0, len(texts), _BATCH)])

    def _batch(self, texts: Sequence[str]) -> NDArray[np.float32]:
        tokens = self._tokenizer.encode_batch(list(texts), padding=self._padding, truncation=self._truncation)
        given = {
            "input_ids": np.array([one.ids for one in tokens], np.int64),
            "attention_mask": np.array([one.attention_mask for one in tokens], np.int64),
            "token_type_ids": np.array([one.type_ids for one in tokens], np.int64),
        }
        states = self._session.run(None, {one.name: given[one.name] for one in self._session.get_inputs()})[0]
        sums = (states * given["attention_mask"][..., None].astype(np.float32)).sum(axis=1)
        vectors: NDArray[np.float32] = sums / np.linalg.norm(sums, axis=1, keepdims=True)
        return vectors


def _file(model: str, name: str, download: bool) -> str:
    if Path(model).is_dir():
        if not (path := Path(model, name)).is_file():
            raise InvalidInput(f"{path} is missing.", "A model's folder holds tokenizer.json and onnx/model.onnx.")
        return str(path)
    from huggingface_hub import hf_hub_download

    try:
        return hf_hub_download(model, name, local_files_only=not download)
    except Exception as error:  # its HTTP client's errors come through as they are
        raise FedError(
            f"{name} of the model {model} could not be fetched ({type(error).__name__}).",
            "Run `fed embed` with a network, or give it a model's folder with --model.",
        ) from None
