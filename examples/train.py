"""Trains a LoRA adapter on a file that `backfire export` wrote, by the trainer that its format is named for.

    pip install trl peft
    python examples/train.py data/train.jsonl --model HuggingFaceTB/SmolLM2-135M-Instruct --out adapter
"""

import argparse
import json
import sys
from pathlib import Path

import torch
import trl
from datasets import Dataset
from peft import LoraConfig
from transformers import AutoModelForCausalLM, AutoTokenizer, set_seed

REPLIES = ("chosen", "rejected", "completion")


def read_examples(path: Path) -> list[dict]:
    examples = [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]
    if not examples or any((each.get("format"), each.get("version")) != ("backfire-examples", 1) for each in examples):
        sys.exit(f"{path} does not hold examples of version 1 from backfire export.")
    return examples


def longest_in_tokens(example: dict, tokenizer) -> int:
    """It also stops where the template would drop a tool or a call, which TRL does not notice."""
    settings = {"tools": example.get("tools"), "tokenize": False, **example["chat_template_kwargs"]}
    longest = 0
    for reply in [example[name] for name in REPLIES if name in example] or [[]]:
        chat = example["prompt"] + reply
        text = tokenizer.apply_chat_template(chat, **settings)
        no_calls = [{key: value for key, value in message.items() if key != "tool_calls"} for message in chat]
        drops_calls = no_calls != chat and text == tokenizer.apply_chat_template(no_calls, **settings)
        drops_tools = settings["tools"] and text == tokenizer.apply_chat_template(chat, **{**settings, "tools": None})
        if drops_calls or drops_tools:
            sys.exit("This model's chat template drops tools or calls. Export again, and name it with --model.")
        longest = max(longest, len(tokenizer.encode(text, add_special_tokens=False)))
    return longest


def reward(completions: list[list[dict]], accepted: list[list[str]], **_) -> list[float]:
    """The game's own: 1 for a move that is legal and does not lose."""
    return [float(reply[0]["content"].strip() in moves) for reply, moves in zip(completions, accepted)]


def make_trainer(args: argparse.Namespace):
    set_seed(args.seed)
    tokenizer = AutoTokenizer.from_pretrained(args.model)
    examples = read_examples(args.examples)
    fitting = [each for each in examples if longest_in_tokens(each, tokenizer) <= args.max_length]
    if len(fitting) < len(examples):
        print(f"Left out {len(examples) - len(fitting)} examples that are longer than --max-length {args.max_length}.")
    if not fitting:
        sys.exit("No example is left. Raise --max-length, or export with --last-calls.")
    # As JSON, each call and each tool keeps its own keys. A table would give them all the same ones, filled with null.
    rows = [{**each, "tools": json.dumps(each.get("tools"))} for each in fitting]
    common = {
        "model": AutoModelForCausalLM.from_pretrained(args.model, dtype=torch.float32),
        "processing_class": tokenizer,
        "train_dataset": Dataset.from_list(rows, on_mixed_types="use_json"),
        "peft_config": LoraConfig(r=16, lora_alpha=32, target_modules="all-linear", task_type="CAUSAL_LM"),
    }
    has_gpu = torch.cuda.is_available()
    settings = {
        "output_dir": args.out,
        "seed": args.seed,
        "learning_rate": args.learning_rate,
        "num_train_epochs": args.epochs,
        "max_steps": args.steps,
        "per_device_train_batch_size": 1,
        "gradient_accumulation_steps": args.batch,
        "bf16": has_gpu and torch.cuda.is_bf16_supported(),
        "gradient_checkpointing": has_gpu,
        "logging_steps": 1,
        "save_strategy": "no",
        "report_to": "none",
    }
    # TRL's own max_length cuts a prompt's end, which is where the failure stands.
    if "chosen" in fitting[0]:
        trainer = trl.DPOTrainer(args=trl.DPOConfig(max_length=None, **settings), **common)
    elif "completion" in fitting[0]:
        trainer = trl.SFTTrainer(args=trl.SFTConfig(max_length=None, **settings), **common)
    else:
        sampling = {"num_generations": args.batch, "max_completion_length": 24}
        config = trl.GRPOConfig(chat_template_kwargs=fitting[0]["chat_template_kwargs"], **sampling, **settings)
        trainer = trl.GRPOTrainer(args=config, reward_funcs=reward, **common)
    print(f"{type(trainer).__name__} has {len(trainer.train_dataset)} of the {len(examples)} examples.")
    return trainer


def parse_arguments(argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("examples", type=Path)
    parser.add_argument("--model", required=True, help="a Hugging Face id, or a folder")
    parser.add_argument("--out", required=True, help="the adapter's folder, which backfire takes as --model")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--epochs", type=float, default=1)
    parser.add_argument("--steps", type=int, default=-1, help="stop after so many, in place of --epochs")
    parser.add_argument("--batch", type=int, default=4, help="examples in a step; for GRPO, replies to one prompt")
    parser.add_argument("--learning-rate", type=float, default=1e-4)
    parser.add_argument("--max-length", type=int, default=4096, help="longer examples are left out, and counted")
    return parser.parse_args(argv)


if __name__ == "__main__":
    arguments = parse_arguments(sys.argv[1:])
    if Path(arguments.out).is_dir() and any(Path(arguments.out).iterdir()):
        sys.exit(f"{arguments.out} is not empty. Choose another --out.")
    made = make_trainer(arguments)
    made.train()
    made.save_model(arguments.out)
