"""Prints PyTorch's token ids and scores for real checkpoints, as JSON.

    python bench/oracles/real_models.py HuggingFaceTB/SmolLM2-135M-Instruct > test/fixtures/real-model.json
"""

import json
import sys

import torch
from common import expected
from transformers import AutoModelForCausalLM, AutoTokenizer

print(
    json.dumps(
        {
            name: expected(
                AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32), AutoTokenizer.from_pretrained(name)
            )
            for name in sys.argv[1:]
        }
    )
)
