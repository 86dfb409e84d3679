#!/usr/bin/env bash
# The default tests download no model. This one loads the real embedding model of `contract rubric generate`.
set -euo pipefail
cd "$(dirname "$0")/../.."

CONTRACTLANG_TEST_EMBEDDING=$(python -c '
from huggingface_hub import snapshot_download
print(snapshot_download("Xenova/all-MiniLM-L6-v2", allow_patterns=["tokenizer.json", "onnx/model.onnx"]))')
export CONTRACTLANG_TEST_EMBEDDING
python -m pytest -q tests/judging/test_benchmark.py -k real_embedding
