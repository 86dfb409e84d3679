"""Sentence embeddings from a small ONNX model, on this machine."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from contractlang.judging.extras import import_extra
from contractlang.model.errors import ContractError

Embed = Callable[[Sequence[str]], Any]
"""Gives an array with a row of length 1 for each text."""

_BATCH = 32
_MOST_TOKENS = 256


def load_embedder(model: str) -> Embed:
    """`model` is a folder, or a name on the Hugging Face Hub. It has `tokenizer.json` and `onnx/model.onnx`."""
    numpy, runtime, tokenizers = (import_extra(name, "rubrics") for name in ("numpy", "onnxruntime", "tokenizers"))
    import_extra("sklearn", "rubrics")
    find = _in_folder if Path(model).is_dir() else import_extra("huggingface_hub", "rubrics").hf_hub_download
    try:
        runtime.disable_telemetry_events()
        session = runtime.InferenceSession(find(model, "onnx/model.onnx"), providers=["CPUExecutionProvider"])
        tokenizer = tokenizers.Tokenizer.from_file(find(model, "tokenizer.json"))
        tokenizer.truncation, tokenizer.padding = tokenizers.Truncation(max_length=_MOST_TOKENS), tokenizers.Padding()
        encode = tokenizer.compile().encode_batch
    except Exception as error:  # The three libraries share no class of errors.
        cause = str(error).strip().partition("\n")[0]
        advice = "`--embedding-model` also takes a folder with `tokenizer.json` and `model.onnx`"
        raise ContractError(f"the embedding model `{model}` cannot be loaded: {cause}", help=advice) from None
    fields = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}
    inputs = [each.name for each in session.get_inputs()]
    if not {"input_ids", "attention_mask"} <= set(inputs) <= set(fields):
        raise ContractError(f"`{model}` is not a sentence embedding model: it takes {', '.join(inputs)}")

    def embed_batch(texts: Sequence[str]) -> Any:
        encoded = encode(list(texts))
        feed = {name: numpy.array([getattr(each, fields[name]) for each in encoded], "int64") for name in inputs}
        # The sum over the real tokens points the same way as their mean.
        sums = (session.run(None, feed)[0] * feed["attention_mask"][..., None]).sum(axis=1)
        return sums / numpy.linalg.norm(sums, axis=1, keepdims=True)

    return lambda texts: numpy.vstack([embed_batch(texts[at : at + _BATCH]) for at in range(0, len(texts), _BATCH)])


def _in_folder(folder: str, name: str) -> str:
    nested = Path(folder, name)
    return str(nested if nested.exists() else Path(folder, nested.name))
