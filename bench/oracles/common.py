"""How PyTorch transformers scores a request. An outside oracle: nothing in Backfire runs this."""

import torch

CHAT = [
    {"role": "system", "content": "You are playing a game. Reply with one move."},
    {"role": "user", "content": "# # # #\n# . . #\n# P B #\nYour move."},
    {"role": "assistant", "content": "d3"},
    {"role": "user", "content": "Illegal move: the square is occupied, café √ 盤 12345.\nYour move."},
]
TEXT = "The rules: push the box onto the goal.\n# # # #\n# . . #\nMove: U\nIllegal move, café √ 盤 12345.\nMove:"

REQUESTS = [
    {"messages": CHAT, "continuation": "d3"},
    {"messages": CHAT, "continuation": "move one square up"},
    {"messages": CHAT[:2], "continuation": "place a disc at column d, row 3"},
    {"prompt": TEXT, "continuation": " U"},
    {"prompt": TEXT, "continuation": " drop a disc in the third column"},
]


def token_ids(tokenizer, request):
    if "messages" in request:
        text = tokenizer.apply_chat_template(
            request["messages"], tokenize=False, add_generation_prompt=True, enable_thinking=False
        )
    else:
        text = request["prompt"]
    special = "prompt" in request
    context = tokenizer(text, add_special_tokens=special).input_ids
    whole = tokenizer(text + request["continuation"], add_special_tokens=special).input_ids
    assert whole[: len(context)] == context, "a token straddles the join"
    return context, whole[len(context) :]


@torch.inference_mode()
def expected(model, tokenizer, requests=REQUESTS):
    results = []
    for request in requests:
        if "messages" in request and not tokenizer.chat_template:
            continue
        context, tail = token_ids(tokenizer, request)
        rows = model(torch.tensor([context + tail])).logits[0, len(context) - 1 : -1].double().log_softmax(-1)
        logprob = rows[range(len(tail)), tail].sum().item()
        greedy = rows.argmax(-1).tolist() == tail
        results.append({**request, "context": context, "tail": tail, "logprob": logprob, "greedy": greedy})
    return results
