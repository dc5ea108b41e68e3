"""A stdio server that sends too much: excessive.py DEPTH_OF_MESSAGES [DEPTH_OF_A_SCHEMA]"""

import json
import sys

depth, schema_depth = int(sys.argv[1]), int([*sys.argv, 2][2]) // 2
DEEP = '{"a":' * depth + "1" + "}" * depth
SCHEMA = '{"type":"object","properties":{"a":' * schema_depth + "{}" + "}}" * schema_depth
TOOLS = [
    f'{{"name":"deep","inputSchema":{SCHEMA},"outputSchema":{SCHEMA}}}',
    '{"name":"large","inputSchema":{"type":"object","properties":{"size":{"type":"integer"}}}}',
    '{"name":"refuse","inputSchema":{"type":"object"}}',
    '{"name":"anything","inputSchema":{"type":"object"}}',
]


def answer(method, name=None, arguments=None, **_):
    if method == "initialize":
        yield '"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},'
        yield '"serverInfo":{"name":"excessive"}}'
    elif method == "tools/list":
        yield f'"result":{{"tools":[{",".join(TOOLS)}]}}'
    elif name == "deep":
        yield f'"result":{{"content":[{{"type":"text","text":{json.dumps(DEEP)}}}],'
        yield f'"structuredContent":{DEEP}}}'
    elif name == "refuse":
        yield f'"error":{{"code":-32000,"message":"no","data":{DEEP}}}'
    elif name == "large":
        yield '"result":{"content":[{"type":"text","text":"'
        yield from ("x" * 1_000_000 for _ in range(arguments["size"] // 1_000_000))
        yield '"}]}'
    else:
        yield '"result":{"content":[{"type":"text","text":"done"}]}'


for request in map(json.loads, sys.stdin):
    params = request.get("params", {})
    if params.get("name") == "deep":
        token = json.dumps(params["_meta"]["progressToken"])
        for method, body in (
            ("message", '"level":"info"'),
            ("progress", f'"progressToken":{token},"progress":1'),
        ):
            print(f'{{"jsonrpc":"2.0","method":"notifications/{method}","params":{{{body},"data":{DEEP}}}}}')
    if "id" in request:
        print(f'{{"jsonrpc":"2.0","id":{json.dumps(request["id"])},', end="")
        sys.stdout.writelines(answer(request["method"], **params))
        print("}", flush=True)
