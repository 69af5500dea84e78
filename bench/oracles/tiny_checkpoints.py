"""Writes test/fixtures/checkpoints: a tiny random model of each family, with PyTorch's scores for it.

    python bench/oracles/tiny_checkpoints.py      (from the project's root)

It adds only the checkpoints that are missing, since stored runs in the tests know the others by their hashes.
"""

import json
import zlib
from pathlib import Path

import peft
import torch
import transformers as hf
from common import CHAT, REQUESTS, TEXT, expected
from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers

ROOT = Path("test/fixtures/checkpoints")
SPECIAL = ["<s>", "<|end|>", "<|turn|>"]
CORPUS = [TEXT, *(message["content"] for message in CHAT), "left right down drop a disc in the column"] * 4

TURNS = (
    "{% for m in messages %}<|turn|>{{ m.role }}\n{{ m.content }}<|end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|turn|>assistant\n{% endif %}"
)
# Writes BOS and a date, as Llama 3's does.
DATED = "{{ bos_token }}Date: {{ date_string | default('26 Jul 2024') }}\n" + TURNS
# The generation prompt is no prefix of the finished turn, as in Qwen3's.
THINKING = TURNS + "{% if enable_thinking is false %}<think>\n\n</think>\n\n{% endif %}"
# Takes no two turns of one role in a row, as Gemma's.
ALTERNATING = (
    "{{ bos_token }}{% for m in messages %}{% if loop.index0 > 0 and messages[loop.index0 - 1].role == m.role %}"
    "{{ raise_exception('roles must alternate') }}{% endif %}{% endfor %}" + TURNS
)


def byte_level():
    core = Tokenizer(models.BPE())
    core.normalizer = normalizers.NFC()
    pieces = Regex(r"(?i:'s|'t)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+")
    core.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.Split(pieces, "isolated"), pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)]
    )
    core.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    core.train_from_iterator(CORPUS, trainers.BpeTrainer(vocab_size=370, special_tokens=SPECIAL, initial_alphabet=alphabet))
    return core


def sentence_piece(leading_space):
    """With byte fallback. Llama 2's puts a space before any text, and Gemma's does not."""
    words = Tokenizer(models.BPE())
    words.pre_tokenizer = pre_tokenizers.Metaspace()
    lines = [line for text in CORPUS for line in text.encode("ascii", "ignore").decode().split("\n")]
    words.train_from_iterator(lines, trainers.BpeTrainer(vocab_size=110))
    trained = json.loads(words.to_str())["model"]
    names = SPECIAL + [f"<0x{byte:02X}>" for byte in range(256)] + list(trained["vocab"])
    vocabulary = {name: index for index, name in enumerate(names)}
    core = Tokenizer(models.BPE(vocabulary, [tuple(pair) for pair in trained["merges"]], byte_fallback=True))
    core.add_special_tokens(SPECIAL)
    core.normalizer = normalizers.Sequence([normalizers.Prepend("▁")] * leading_space + [normalizers.Replace(" ", "▁")])
    steps = [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse()]
    core.decoder = decoders.Sequence(steps + [decoders.Strip(" ", 1, 0)] * leading_space)
    return core


def tokenizer_of(core, template, adds_bos=False):
    if adds_bos:
        core.post_processor = processors.TemplateProcessing(single="<s> $A", special_tokens=[("<s>", 0)])
    return hf.PreTrainedTokenizerFast(tokenizer_object=core, bos_token="<s>", eos_token="<|end|>", chat_template=template)


def randomize(parameters):
    """Norms and biases too, which start as ones and zeros and would hide a fault."""
    for name, weight in parameters:
        is_gain = weight.dim() == 1 and name.endswith("weight")
        weight.data = torch.randn_like(weight) * 0.25 + (0.8 if is_gain or name.endswith("layer_scalar") else 0)
        if name.endswith("A_log"):
            # From a head that remembers for a thousand tokens to one that forgets at once.
            weight.data = torch.linspace(-7, 4, len(weight))


IDS = dict(vocab_size=384, bos_token_id=0, eos_token_id=1, pad_token_id=None)
SIZES = dict(
    IDS, hidden_size=24, intermediate_size=40, num_hidden_layers=2, num_attention_heads=4, num_key_value_heads=2,
    max_position_embeddings=8192,
)
LLAMA3 = dict(rope_type="llama3", factor=8.0, low_freq_factor=1.0, high_freq_factor=4.0, original_max_position_embeddings=64)
LINEAR = dict(rope_type="linear", factor=4.0)
YARN = dict(rope_type="yarn", factor=8.0, original_max_position_embeddings=1024, beta_fast=16, beta_slow=2)
# The scored requests are 55 to 100 tokens long, so they fall on both sides of LONG_FROM.
LONG_FROM = 80
LONGROPE = dict(short_factor=[1.0, 1.3, 2.1], long_factor=[1.5, 4.0, 9.0])
GRANITE = dict(embedding_multiplier=3.0, attention_multiplier=0.2, residual_multiplier=0.4, logits_scaling=2.5)
GEMMA = dict(head_dim=8, query_pre_attn_scalar=12, sliding_window=7)
VISION = dict(hidden_size=8, intermediate_size=8, num_hidden_layers=1, num_attention_heads=2, image_size=8, patch_size=4)
MINISTRAL3 = dict(
    rope_type="yarn", rope_theta=700.0, factor=256.0, original_max_position_embeddings=32, mscale=1.0, mscale_all_dim=1.0,
    llama_4_scaling_beta=0.3,
)
GEMMA4 = dict(
    SIZES, pad_token_id=2, head_dim=8, global_head_dim=16, sliding_window=7, final_logit_softcapping=4.0,
    rope_parameters=dict(
        full_attention=dict(rope_type="proportional", partial_rotary_factor=0.25, rope_theta=900.0),
        sliding_attention=dict(rope_type="default", rope_theta=50.0),
    ),
)
SLIDING, FULL, LINEAR_LAYER = "sliding_attention", "full_attention", "linear_attention"
# These are also scored after a context that takes several passes.
HYBRIDS = ["lfm2", "qwen3_5", "granite4-mamba"]
LONG_REQUEST = {"prompt": TEXT * 12, "continuation": " drop a disc in the third column"}

# name: config, tokenizer, stored type, and the keys that transformers 4 writes in place of rope_parameters and layer_types
CHECKPOINTS = {
    "llama": (
        hf.LlamaConfig(**SIZES, tie_word_embeddings=True, rope_theta=500.0),
        tokenizer_of(byte_level(), TURNS), torch.bfloat16, dict(rope_theta=500.0, rope_scaling=None),
    ),
    "llama2": (hf.LlamaConfig(**SIZES), tokenizer_of(sentence_piece(True), None, True), torch.float16, None),
    "llama3": (
        hf.LlamaConfig(**SIZES, head_dim=16, attention_bias=True, mlp_bias=True, rope_parameters=dict(LLAMA3, rope_theta=300.0)),
        tokenizer_of(byte_level(), DATED, True), torch.float16, dict(rope_theta=300.0, rope_scaling=LLAMA3),
    ),
    "qwen2": (
        hf.Qwen2Config(**SIZES, use_sliding_window=True, sliding_window=9, max_window_layers=1, rope_theta=700.0),
        tokenizer_of(byte_level(), TURNS), torch.bfloat16, dict(rope_theta=700.0),
    ),
    "qwen3": (hf.Qwen3Config(**SIZES, head_dim=8), tokenizer_of(byte_level(), THINKING), torch.bfloat16, None),
    "olmo2": (hf.Olmo2Config(**SIZES), tokenizer_of(byte_level(), TURNS), torch.bfloat16, None),
    "gemma3": (
        hf.Gemma3TextConfig(
            **dict(SIZES, num_hidden_layers=3), head_dim=8, query_pre_attn_scalar=12, sliding_window=7,
            final_logit_softcapping=4.0, layer_types=["sliding_attention", "full_attention", "sliding_attention"],
            rope_parameters=dict(
                full_attention=dict(LINEAR, rope_theta=900.0), sliding_attention=dict(rope_type="default", rope_theta=50.0)
            ),
        ),
        tokenizer_of(sentence_piece(False), ALTERNATING, True), torch.bfloat16,
        dict(rope_theta=900.0, rope_local_base_freq=50.0, rope_scaling=LINEAR, sliding_window_pattern=2),
    ),
    "gpt2": (
        hf.GPT2Config(**IDS, n_embd=24, n_layer=2, n_head=4, n_positions=128),
        tokenizer_of(byte_level(), None), torch.float32, None,
    ),
    "smollm3": (
        hf.SmolLM3Config(**SIZES, no_rope_layers=[0, 1], use_sliding_window=True, sliding_window=9, rope_theta=800.0),
        tokenizer_of(byte_level(), TURNS), torch.bfloat16, dict(rope_theta=800.0),
    ),
    "granite3": (hf.GraniteConfig(**SIZES, **GRANITE), tokenizer_of(byte_level(), TURNS), torch.bfloat16, None),
    "granite4": (
        hf.GraniteMoeHybridConfig(
            **SIZES, **GRANITE, layer_types=["attention"] * 2, num_local_experts=0, shared_intermediate_size=36,
            position_embedding_type="nope", mamba_n_heads=4,
        ),
        tokenizer_of(byte_level(), TURNS), torch.bfloat16, None,
    ),
    "mistral": (
        hf.MistralConfig(**SIZES, head_dim=8, sliding_window=11), tokenizer_of(byte_level(), TURNS), torch.bfloat16, None,
    ),
    "phi3": (
        hf.Phi3Config(
            **dict(SIZES, hidden_size=32), sliding_window=40, original_max_position_embeddings=LONG_FROM,
            rope_parameters=dict(LONGROPE, rope_type="longrope", rope_theta=400.0, partial_rotary_factor=0.75),
        ),
        tokenizer_of(byte_level(), TURNS), torch.bfloat16,
        dict(rope_theta=400.0, partial_rotary_factor=0.75, rope_scaling=dict(LONGROPE, type="su")),
    ),
    "olmo3": (
        hf.Olmo3Config(
            **dict(SIZES, num_hidden_layers=4, hidden_size=32, num_attention_heads=2), sliding_window=9,
            rope_parameters=dict(full_attention=dict(YARN), sliding_attention=dict(rope_type="default")),
        ),
        tokenizer_of(byte_level(), TURNS), torch.bfloat16, dict(rope_theta=500000.0, rope_scaling=YARN),
    ),
    "gemma2": (
        hf.Gemma2Config(**SIZES, **GEMMA, attn_logit_softcapping=1.5, final_logit_softcapping=4.0, rope_theta=600.0),
        tokenizer_of(sentence_piece(False), ALTERNATING, True), torch.bfloat16, dict(rope_theta=600.0),
    ),
    "gemma3-multimodal": (
        hf.Gemma3Config(
            text_config=dict(SIZES, **GEMMA, layer_types=["sliding_attention", "full_attention"], final_logit_softcapping=4.0),
            vision_config=VISION, mm_tokens_per_image=4,
        ),
        tokenizer_of(sentence_piece(False), ALTERNATING, True), torch.bfloat16, None,
    ),
    "ministral": (
        hf.MinistralConfig(**SIZES, head_dim=8, sliding_window=11, layer_types=[FULL, SLIDING]),
        tokenizer_of(byte_level(), TURNS), torch.bfloat16, None,
    ),
    "mistral3": (
        hf.Mistral3Config(
            text_config=dict(SIZES, model_type="ministral3", head_dim=8, rope_parameters=MINISTRAL3),
            vision_config=dict(VISION, model_type="pixtral", head_dim=4),
        ),
        tokenizer_of(byte_level(), TURNS), torch.bfloat16, None,
    ),
    "lfm2": (
        hf.Lfm2Config(
            **dict(SIZES, num_hidden_layers=3), layer_types=["conv", FULL, "conv"], conv_bias=True, block_multiple_of=16,
            block_ffn_dim_multiplier=1.5, rope_theta=600.0,
        ),
        tokenizer_of(byte_level(), TURNS), torch.bfloat16,
        dict(rope_theta=600.0, full_attn_idxs=[1], block_ff_dim=40, intermediate_size=7),
    ),
    "gemma4": (
        hf.Gemma4Config(
            text_config=dict(
                GEMMA4, num_hidden_layers=5, layer_types=[SLIDING, FULL, SLIDING, SLIDING, FULL], num_kv_shared_layers=2,
                use_double_wide_mlp=True, hidden_size_per_layer_input=4, vocab_size_per_layer_input=384,
            ),
            vision_config=dict(
                hidden_size=8, intermediate_size=8, num_hidden_layers=1, num_attention_heads=2, num_key_value_heads=2,
                head_dim=4, patch_size=2, position_embedding_size=4,
            ),
        ),
        tokenizer_of(sentence_piece(False), ALTERNATING, True), torch.bfloat16, None,
    ),
    "gemma4-text": (
        hf.Gemma4TextConfig(
            **GEMMA4, layer_types=[SLIDING, FULL], hidden_size_per_layer_input=0, attention_k_eq_v=True,
            num_global_key_value_heads=1,
        ),
        tokenizer_of(sentence_piece(False), ALTERNATING, True), torch.bfloat16, None,
    ),
    "qwen3_5": (
        hf.Qwen3_5Config(
            text_config=dict(
                SIZES, num_hidden_layers=3, layer_types=[LINEAR_LAYER, LINEAR_LAYER, FULL], head_dim=16,
                linear_num_key_heads=2, linear_num_value_heads=4, linear_key_head_dim=8, linear_value_head_dim=12,
                tie_word_embeddings=True,
                rope_parameters=dict(rope_type="default", rope_theta=600.0, mrope_section=[1, 1, 0], mrope_interleaved=True),
            ),
            vision_config=dict(
                depth=1, hidden_size=8, intermediate_size=8, num_heads=2, patch_size=2, out_hidden_size=24,
                num_position_embeddings=4,
            ),
            tie_word_embeddings=True,
        ),
        tokenizer_of(byte_level(), THINKING), torch.bfloat16, None,
    ),
    "granite4-mamba": (
        hf.GraniteMoeHybridConfig(
            **dict(SIZES, num_hidden_layers=3), **GRANITE, layer_types=["mamba", "attention", "mamba"], num_local_experts=0,
            shared_intermediate_size=36, position_embedding_type="nope", mamba_n_heads=4, mamba_n_groups=2, mamba_d_state=8,
            mamba_proj_bias=True,
        ),
        tokenizer_of(byte_level(), TURNS), torch.bfloat16, None,
    ),
}
ADAPTERS = {
    "llama-lora": ("llama", dict(target_modules=["q_proj", "v_proj", "down_proj"], use_rslora=True)),
    "gpt2-lora": ("gpt2", dict(target_modules=["c_attn"], fan_in_fan_out=True)),
    "phi3-lora": ("phi3", dict(target_modules=["qkv_proj", "gate_up_proj"])),
    "llama-added": ("llama", dict(target_modules=["q_proj"], modules_to_save=["embed_tokens"])),
    "qwen3_5-lora": ("qwen3_5", dict(target_modules=["in_proj_qkv", "in_proj_z", "in_proj_a", "in_proj_b", "out_proj", "q_proj"])),
}
# More than the base's embedding has rows to spare for. The scored requests hold the first and the last.
ADDED_TOKENS = ["Illegal", *(f"<new{number}>" for number in range(20)), "column"]


def class_of(config):
    """The class that the makers save from, with its image encoder."""
    return hf.AutoModelForImageTextToText if hasattr(config, "vision_config") else hf.AutoModelForCausalLM


def load(folder, **settings):
    model_class = class_of(hf.AutoConfig.from_pretrained(folder))
    return model_class.from_pretrained(folder, dtype=torch.float32, attn_implementation="eager", **settings)


def main():
    scores = json.loads((ROOT / "expected.json").read_text())
    for name, (config, tokenizer, dtype, older) in CHECKPOINTS.items():
        folder = ROOT / name
        if folder.exists():
            continue
        torch.manual_seed(zlib.crc32(name.encode()))
        model = class_of(config).from_config(config)
        randomize(model.named_parameters())
        randomize(pair for pair in model.named_buffers() if pair[0].endswith("layer_scalar"))
        model.to(dtype).save_pretrained(folder, max_shard_size="30KB" if name == "llama3" else "1GB")
        tokenizer.save_pretrained(folder)
        if name == "olmo2":
            (folder / "model.safetensors").unlink()
            torch.save(model.state_dict(), folder / "pytorch_model.bin")
        requests = [LONG_REQUEST, *REQUESTS] if name in HYBRIDS else REQUESTS
        scores[name] = expected(load(folder), tokenizer, requests)
        if older:
            saved = json.loads((folder / "config.json").read_text())
            newer = ("rope_parameters", "layer_types", "_sliding_window_pattern")
            v4 = {**{key: value for key, value in saved.items() if key not in newer}, **older}
            (folder / "config.v4.json").write_text(json.dumps(v4))
            assert expected(load(folder, config=type(config).from_dict(v4)), tokenizer, requests) == scores[name], name
    for name, (base, settings) in ADAPTERS.items():
        if (ROOT / name).exists():
            continue
        torch.manual_seed(zlib.crc32(name.encode()))
        model, tokenizer = load(ROOT / base), hf.PreTrainedTokenizerFast.from_pretrained(ROOT / base)
        if "modules_to_save" in settings:
            tokenizer.add_tokens(ADDED_TOKENS)
            tokenizer.save_pretrained(ROOT / name)
            model.resize_token_embeddings(len(tokenizer))
        model = peft.get_peft_model(model, peft.LoraConfig(r=3, lora_alpha=5, **settings))
        randomize(pair for pair in model.named_parameters() if pair[1].requires_grad)
        model.save_pretrained(ROOT / name)
        (ROOT / name / "README.md").unlink(missing_ok=True)
        scores[name] = expected(model.eval(), tokenizer)
    (ROOT / "expected.json").write_text(json.dumps(scores) + "\n")


main()
