"""Prints `score` lines that hide text from attention, with PyTorch's scores, for each checkpoint.

    python bench/oracles/hiding.py test/fixtures/checkpoints/{llama,llama2,gemma2,gemma4,gpt2} \
        HuggingFaceTB/SmolLM2-135M-Instruct > test/fixtures/hiding.json
"""

import json
import sys

import torch
from common import CHAT, TEXT, expected
from transformers import AutoModelForCausalLM, AutoTokenizer

HEADS = [[0, 1], [1, 0], [1, 1]]
IN_A_CHAT = [
    [{"message": 0}],
    [{"message": 2}],
    [{"message": 3}],
    [{"message": 3, "heads": HEADS}],
    [{"message": 3, "replyOnly": True}],
    [{"message": 2}, {"message": 3, "heads": HEADS[:2]}, {"message": 1, "heads": HEADS[1:], "replyOnly": True}],
]
# These begin and end inside words, and beside characters of several bytes.
IN_TEXT = [
    [{"from": TEXT.index("egal"), "to": TEXT.index("盤") + 1}],
    [{"from": TEXT.index("√"), "to": len(TEXT) - 3, "heads": HEADS}],
]


def masks_of(config, tokenizer, request):
    """For each layer, what is added to the scores: [heads, tokens, tokens]."""
    chat = request.get("messages")
    text = tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=True) if chat else TEXT
    context = len(tokenizer(text, add_special_tokens=not chat).input_ids)
    offsets = tokenizer(text + request["continuation"], add_special_tokens=not chat, return_offsets_mapping=True).offset_mapping
    masks = torch.zeros(config.num_hidden_layers, config.num_attention_heads, len(offsets), len(offsets))
    for hide in request["hide"]:
        start = text.index(chat[hide["message"]]["content"]) if chat else hide["from"]
        end = start + len(chat[hide["message"]]["content"]) if chat else hide["to"]
        span = [index for index, (left, right) in enumerate(offsets) if left < end and right > start]
        since = context - 1 if hide.get("replyOnly") else span[-1] + 1
        for layer, head in hide.get("heads", [[slice(None), slice(None)]]):
            masks[layer, head, since:, span[0] : span[-1] + 1] = -torch.inf
    return masks


def scored(model, tokenizer, request):
    masks = masks_of(model.config.get_text_config(), tokenizer, request)

    def hide(module, args, kwargs):
        return args, {**kwargs, "attention_mask": kwargs["attention_mask"] + masks[module.layer_idx]}

    layers = [module for module in model.modules() if type(module).__name__.endswith("Attention")]
    hooks = [layer.register_forward_pre_hook(hide, with_kwargs=True) for layer in layers]
    results = expected(model, tokenizer, [request])
    for hook in hooks:
        hook.remove()
    return [{**request, "logprob": result["logprob"]} for result in results]


cases = {}
for name in sys.argv[1:]:
    model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32, attn_implementation="eager")
    tokenizer = AutoTokenizer.from_pretrained(name)
    requests = [{"prompt": TEXT, "continuation": " U", "hide": hide} for hide in IN_TEXT]
    if tokenizer.chat_template:
        requests += [{"messages": CHAT, "continuation": "d3 up", "hide": hide} for hide in IN_A_CHAT]
    cases[name] = [case for request in requests for case in scored(model, tokenizer, request)]
print(json.dumps(cases))
