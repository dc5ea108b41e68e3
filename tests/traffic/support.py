import json

from manager.traffic.records import Query


def line(**members):
    return json.dumps({"jsonrpc": "2.0", **members}).encode() + b"\n"


def call(request_id, name, **arguments):
    return line(id=request_id, method="tools/call", params={"name": name, "arguments": arguments})


def ids(store, **query):
    store.flush()
    return [found for batch in store.reader().matches(Query(**query)) for found in batch]


def records(store, **query):
    return store.reader().records(ids(store, **query))


def texts(store, **query):
    reader = store.reader()
    return [reader.text(found) for found in ids(store, **query)]
