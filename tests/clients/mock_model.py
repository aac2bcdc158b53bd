"""Run a real coding client against a scripted model on loopback.

Reads a job from standard input, and prints the client's output and all the requests that it made. The caller puts
this process in a network namespace of its own. Each request is answered with the first turn not yet in it.
"""

import json
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def typed(events):
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def untyped(chunks):
    return "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)


def anthropic(calls):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {
        "id": "m" + "".join(call["id"] for call in calls),
        "type": "message",
        "role": "assistant",
        "model": "mock",
    }
    events = [{"type": "message_start", "message": message | {"content": [], "usage": usage}}]
    blocks = [
        (
            {"type": "tool_use", "id": c["id"], "name": c["name"], "input": {}},
            {"type": "input_json_delta", "partial_json": json.dumps(c["input"])},
        )
        for c in calls
    ]
    for index, (block, delta) in enumerate(
        blocks or [({"type": "text", "text": ""}, {"type": "text_delta", "text": "done"})]
    ):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events.append({"type": "content_block_delta", "index": index, "delta": delta})
        events.append({"type": "content_block_stop", "index": index})
    ending = {"type": "message_delta", "delta": {"stop_reason": "tool_use" if calls else "end_turn"}, "usage": usage}
    return typed([*events, ending, {"type": "message_stop"}])


def responses(calls):
    def item(call):
        common = {"id": f"item_{call['id']}", "call_id": call["id"], "name": call["name"], "status": "completed"}
        if "namespace" in call:
            common["namespace"] = call["namespace"]
        if isinstance(call["input"], str):
            return common | {"type": "custom_tool_call", "input": call["input"]}
        return common | {"type": "function_call", "arguments": json.dumps(call["input"])}

    text = {
        "type": "message",
        "id": "done",
        "role": "assistant",
        "content": [{"type": "output_text", "text": "done", "annotations": []}],
    }
    items = list(map(item, calls)) or [text]
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    return typed(
        [
            {"type": "response.created", "response": {"id": "r", "output": []}},
            *(
                {"type": "response.output_item.done", "output_index": index, "item": one}
                for index, one in enumerate(items)
            ),
            {
                "type": "response.completed",
                "response": {"id": "r", "status": "completed", "output": items, "usage": usage},
            },
        ]
    )


def gemini(calls):
    parts = [{"functionCall": {"id": c["id"], "name": c["name"], "args": c["input"]}} for c in calls] or [
        {"text": "done"}
    ]
    return untyped([{"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]}])


def chat(calls):
    tools = [
        {
            "index": index,
            "id": c["id"],
            "type": "function",
            "function": {"name": c["name"], "arguments": json.dumps(c["input"])},
        }
        for index, c in enumerate(calls)
    ]
    delta = {"role": "assistant"} | ({"tool_calls": tools} if calls else {"content": "done"})
    choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if calls else "stop"}
    return (
        untyped([{"id": "c", "object": "chat.completion.chunk", "model": "mock", "choices": [choice]}])
        + "data: [DONE]\n\n"
    )


PROTOCOLS = {
    "/messages": anthropic,
    "/responses": responses,
    ":streamGenerateContent": gemini,
    "/chat/completions": chat,
}


def main():
    job, requests, sent = json.load(sys.stdin), [], set()

    def next_calls(body):
        """A conversation names its script in its first prompt; a subagent's differs from its parent's."""
        conversation = body.get("messages") or body.get("input") or body.get("contents") or []
        names = re.findall(r"script:(\w+)", json.dumps(conversation))
        for number, turn in enumerate(job["scripts"].get(names[0], []) if names and body.get("tools") else []):
            if (names[0], number) not in sent:
                sent.add((names[0], number))
                return [call | {"id": f"call_{names[0]}_{number}_{index}"} for index, call in enumerate(turn)]
        return []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            protocol = next(
                (p for ending, p in PROTOCOLS.items() if self.path.partition("?")[0].endswith(ending)), None
            )
            if protocol is None:
                return self.send_error(404)
            requests.append(json.loads(data))
            answer = protocol(next_calls(requests[-1])).encode()
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.send_header("Content-Length", str(len(answer)))
            self.end_headers()
            return self.wfile.write(answer)

        def log_message(self, *arguments):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", job["port"]), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    done = subprocess.run(
        job["argv"], env=job["environment"], stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=100
    )
    json.dump({"status": done.returncode, "output": done.stdout + done.stderr, "requests": requests}, sys.stdout)


if __name__ == "__main__":
    main()
