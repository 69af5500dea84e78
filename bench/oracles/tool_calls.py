"""Prints `score` lines that hold tools, with jinja2's renderings of them and PyTorch's scores on Granite 4.

    python bench/oracles/tool_calls.py > test/fixtures/tool-calls.json

Arguments given as JSON text are parsed first, as servers parse them.
"""

import json

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils.chat_template_utils import render_jinja_template

MODEL = "ibm-granite/granite-4.0-350m"
AWKWARD = {
    "text": "café √ 盤 😀 <b>&</b> it's \"so\"\n\t\\ \x7f\u00a0\u2028",
    "10": [1.0, -0.0, 2.50, 1e-7, 1e16, 1e22, 123456.789e3],
    "2": {"id": 12345678901234567890123, "low": -9007199254740993},
    "Zone": [True, False, None, [], {}],
}


def tool(name, description, /, **properties):
    parameters = {"type": "object", "properties": properties}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}


def call(number, name, arguments):
    return {"id": f"call_{number}", "type": "function", "function": {"name": name, "arguments": arguments}}


def result(number, content):
    return {"role": "tool", "tool_call_id": f"call_{number}", "content": content}


def calling(*calls, content=None):
    return {"role": "assistant", "content": content, "tool_calls": list(calls)}


FIND = tool("find", "Finds a person.", name={"type": "string"})
SCALE = tool("scale", "Étire <a> & <b>.", by={"type": "number", "default": 1.0, "maximum": 2**64}, **{"9": {}, "1": {}})
SYSTEM = {"role": "system", "content": "Use the tools."}
ASK = {"role": "user", "content": "Look up Ada."}
FAILED = [calling(call(1, "find", '{"nme":"Ada"}')), result(1, "TypeError: unexpected argument 'nme'")]
PARALLEL = calling(call(1, "find", '{"name": "Zoë"}'), call(2, "scale", "{}"), content="Both at once.")
AS_OBJECT = {"role": "assistant", "tool_calls": [{"function": {"name": "scale", "arguments": AWKWARD}}]}

CHATS = {
    "tools alone": ([ASK], [FIND]),
    "a failed call with null content": ([SYSTEM, ASK, *FAILED], [FIND]),
    "calls with no tools": ([ASK, *FAILED], None),
    "an awkward schema": ([ASK], [SCALE, {"function": {"description": "Backwards.", "name": "b"}, "type": "function"}]),
    "awkward arguments": ([ASK, calling(call(1, "scale", json.dumps(AWKWARD))), result(1, "<é> & 1.0")], [SCALE]),
    "numbers as written": ([ASK, calling(call(1, "scale", '{"a":1.00,"b":1E3,"c":-0,"a":2.0}')), result(1, "")], [SCALE]),
    "parallel calls": ([SYSTEM, ASK, PARALLEL, result(2, "ok"), result(1, "No Zoë."), ASK], [FIND, SCALE]),
    "arguments as an object": ([ASK, AS_OBJECT, {"role": "tool", "name": "scale", "content": "ok"}], [SCALE]),
}

AROUND = (
    "{% for t in tools or [] %}{{ t | tojson }}{% endfor %}{% for m in messages %}<{{ m.role }}>{{ m.content or '' }}"
    "{% for c in m.tool_calls or [] %}{% set a = c.function.arguments %}{{ c.function.name }}WRITTEN{% endfor %}"
    "{% endfor %}<assistant>"
)
TEMPLATES = [
    AROUND.replace("WRITTEN", written)
    for written in [
        "{{ a | tojson }}",
        "{{ a | tojson(indent=2, sort_keys=true) }}",
        "{{ a | tojson(ensure_ascii=true, separators=(',', ':')) }}",
        "{{ a }}",
        "{% for k, v in a | items %}{{ k ~ '=' ~ v }} {{ v | string }} {{ v is iterable }}{% endfor %}",
        "{% for k, v in a | dictsort %}{{ k }}:{{ v if v is string else v | tojson }}{% endfor %}",
    ]
]


def parsed(messages):
    messages = json.loads(json.dumps(messages))
    for message in messages:
        for function in (each["function"] for each in message.get("tool_calls", [])):
            if isinstance(function["arguments"], str):
                function["arguments"] = json.loads(function["arguments"])
    return messages


@torch.inference_mode()
def logprob(text, continuation):
    context, tail = (tokenizer(each, add_special_tokens=False).input_ids for each in (text, continuation))
    rows = model(torch.tensor([context + tail])).logits[0, len(context) - 1 : -1].double().log_softmax(-1)
    return rows[range(len(tail)), tail].sum().item()


tokenizer = AutoTokenizer.from_pretrained(MODEL)
model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
cases = []
for name, (messages, tools) in CHATS.items():
    chat, asking = parsed(messages), dict(tools=tools, add_generation_prompt=True)
    text = tokenizer.apply_chat_template(chat, tokenize=False, **asking)
    with_call = tokenizer.apply_chat_template(chat + parsed(FAILED[:1]), tools=tools, tokenize=False)
    line = {"id": name, "messages": messages, "tools": tools, "continuation": "I could not find Ada."}
    cases.append(
        {
            "line": json.dumps(line),
            "texts": [render_jinja_template([chat], chat_template=each, **asking)[0][0] for each in TEMPLATES],
            "logprob": logprob(text, line["continuation"]),
            "callLogprob": logprob(text, with_call.removeprefix(text).removesuffix(tokenizer.eos_token + "\n")),
        }
    )
print(json.dumps({"model": MODEL, "templates": TEMPLATES, "call": FAILED[0]["tool_calls"][0], "cases": cases}))
