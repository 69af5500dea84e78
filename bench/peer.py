"""The benchmark's peer: PyTorch transformers in float32. bench/run.mjs starts it.

    peer.py first MODEL THREADS DEVICE MESSAGES_JSON    prints the first token of a reply, as a short script would
    peer.py serve MODEL THREADS DEVICE                  answers JSON lines of work on standard input
"""

import datetime
import json
import resource
import sys
import time

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache

mode, name, threads, device = sys.argv[1:5]
torch.backends.cuda.matmul.allow_tf32 = False
torch.set_num_threads(int(threads))
torch.set_grad_enabled(False)
model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32).to(device).eval()


class Reader:
    """Keeps the last sequence's keys and values, and computes only what the next one adds to their shared prefix."""

    def __init__(self):
        self.cache, self.ids = DynamicCache(), []

    def rows(self, ids, count):
        """Log-probabilities after each of the last `count` tokens. The head runs on those rows only."""
        shared = next((index for index, (a, b) in enumerate(zip(self.ids, ids)) if a != b), len(self.ids))
        shared = min(shared, len(ids) - count)
        if shared < len(self.ids):
            self.cache.crop(shared - len(self.ids))
        self.ids = ids
        logits = model(torch.tensor([ids[shared:]], device=device), cache=self.cache, logits_to_keep=count).logits
        return logits[0].log_softmax(-1)


def score(requests, reuse):
    """Sorted, so that each request shares the most that it can with the one before."""
    reader, scores = Reader(), [None] * len(requests)
    for index in sorted(range(len(requests)), key=lambda each: requests[each]["context"] + requests[each]["continuation"]):
        tail = requests[index]["continuation"]
        ids = requests[index]["context"] + tail[:-1]
        if reuse:
            rows = reader.rows(ids, len(tail))
        else:
            rows = model(torch.tensor([ids], device=device), use_cache=False, logits_to_keep=len(tail)).logits[0].log_softmax(-1)
        scores[index] = rows[range(len(tail)), tail].sum().item()
    return {"scores": scores}


def decode(steps):
    """Each step is the whole sequence so far. It gives the likeliest next token's log-probability."""
    reader, scores, times = Reader(), [], []
    for ids in steps:
        started = time.perf_counter()
        scores.append(reader.rows(ids, 1).max().item())
        times.append(time.perf_counter() - started)
    return {"scores": scores, "times": times}


def matmul():
    size = 2048 if device == "cpu" else 8192
    a, b, best = torch.randn(size, size, device=device), torch.randn(size, size, device=device), float("inf")
    for _ in range(6):
        started = time.perf_counter()
        # Reading a value waits for a GPU to finish.
        (a @ b)[0, 0].item()
        best = min(best, time.perf_counter() - started)
    return {"flops": 2 * size**3 / best}


if mode == "first":
    tokenizer = AutoTokenizer.from_pretrained(name)
    text = tokenizer.apply_chat_template(json.loads(sys.argv[5]), add_generation_prompt=True, tokenize=False, enable_thinking=False)
    # Backfire gives every template this date.
    text = text.replace(datetime.date.today().strftime("%d %B %Y"), "26 July 2024")
    ids = tokenizer(text, add_special_tokens=False).input_ids
    print(json.dumps({"type": "token", "logprob": Reader().rows(ids, 1).max().item()}), flush=True)
else:
    Reader().rows([1] * 8, 1)
    for line in sys.stdin:
        work = json.loads(line)
        started = time.perf_counter()
        result = {"score": score, "decode": decode, "matmul": matmul}[work.pop("do")](**work)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        print(json.dumps({**result, "seconds": time.perf_counter() - started, "peakBytes": peak}), flush=True)
