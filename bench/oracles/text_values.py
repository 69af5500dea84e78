"""Prints generated text from all of Unicode, with the Rust tokenizer's ids and jinja2's renderings of it.

    python bench/oracles/text_values.py > test/fixtures/text.json

Ids and renderings are stored as the first eight digits of the SHA-256 of their UTF-8 text.
"""

import hashlib
import json
import random
import unicodedata
from collections import defaultdict
from pathlib import Path

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer
from transformers.utils.chat_template_utils import render_jinja_template

chance = random.Random(12)
by_category = defaultdict(list)
for point in range(0x110000):
    by_category[unicodedata.category(chr(point))].append(chr(point))
# Lone surrogates are no text, and what is unassigned here may be a letter in a later version of Unicode.
del by_category["Cs"], by_category["Cn"]
SPACES = [chr(point) for point in range(0x3001) if chr(point).isspace()] + ["\ufeff", "\u180e", "\u200b"]
COMMON = [" ", " ", "\n", "the", "Up", "'s", "'LL", "12345", "#", ".", "<|im_end|>", "</think>", "/no_think"]


def generated():
    pools = [by_category[chance.choice(sorted(by_category))] for _ in range(3)] + [SPACES, COMMON, COMMON]
    return "".join(chance.choice(chance.choice(pools)) for _ in range(chance.randint(1, 14)))


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def byte_level(**settings):
    return {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": True, **settings}


def split_then_bytes(pattern):
    split = {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated", "invert": False}
    return {"type": "Sequence", "pretokenizers": [split, byte_level(use_regex=False)]}


WORDS = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|NUMBER| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
whole_numbers = {"type": "Digits", "individual_digits": False}

# A real vocabulary has the merges that make a wrong split show, so it is tried under each family's way of splitting.
CHANGES = {
    "SmolLM2": {},
    "GPT-2": {"pre_tokenizer": byte_level()},
    "a leading space": {"pre_tokenizer": byte_level(add_prefix_space=True)},
    "whole numbers": {"pre_tokenizer": {"type": "Sequence", "pretokenizers": [whole_numbers, byte_level()]}},
    "Llama 3": {"pre_tokenizer": split_then_bytes(WORDS.replace("NUMBER", r"\p{N}{1,3}"))},
    "Qwen": {"normalizer": {"type": "NFC"}, "pre_tokenizer": split_then_bytes(WORDS.replace("NUMBER", r"\p{N}"))},
}

EACH = "{% for m in messages %}[{{ m.role }}]{{ CONTENT }}|{% endfor %}[assistant]"
TEMPLATES = [
    EACH.replace("CONTENT", content)
    for content in [
        "m.content.strip()",
        "m.content.lstrip('\\n')",
        "m.content.rstrip(' .#')",
        "m['content'].strip('\\n').lstrip().rstrip()",
        "m.content | trim",
        "m.content | trim('# ')",
        "m.content ~ (m.content | length) ~ (messages | length) ~ (absent | length)",
        "m.content.split('</think>')[-1].lstrip('\\n')",
        "m.content.replace('/no_think', '') if m.role == 'system' else m.content",
        "m.content | tojson",
        "m.content ~ (tools | selectattr('on') | list | length) ~ (absent | map(attribute='a') | list | length)",
    ]
] + ["{% for m in messages %}\r\n  {% if not [] %}\r\n{{ m.content }}\r\n  {% endif %}\r\n{% endfor %}"]

texts = [generated() for _ in range(600)]
chats = [
    [{"role": role, "content": text} for role, text in zip(["system", "user", "assistant", "user"], texts[start:])]
    for start in range(0, 400, 4)
]


def ids_under(description):
    encodings = Tokenizer.from_str(json.dumps(description)).encode_batch(texts, add_special_tokens=False)
    return " ".join(digest(",".join(map(str, encoding.ids))) for encoding in encodings)


def renderings(template):
    rendered, _ = render_jinja_template(chats, chat_template=template, add_generation_prompt=True)
    return " ".join(map(digest, rendered))


real = json.loads(Path(hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", "tokenizer.json")).read_text())
tiny = {name: json.loads(Path(f"test/fixtures/checkpoints/{name}/tokenizer.json").read_text()) for name in ["llama2", "gemma3"]}
print(
    json.dumps(
        {
            "texts": texts,
            "real": [{"name": name, "changes": changes, "ids": ids_under({**real, **changes})} for name, changes in CHANGES.items()],
            "tiny": [{"name": name, "ids": ids_under(description)} for name, description in tiny.items()],
            "templates": [{"source": template, "texts": renderings(template)} for template in TEMPLATES],
        }
    )
)
