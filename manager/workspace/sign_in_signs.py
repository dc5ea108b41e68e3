"""What recorded traffic says about remote servers' need of a sign-in. Blocks on the store."""

import json
from collections.abc import Set
from contextlib import closing

from manager.traffic.reader import Reader
from manager.traffic.records import Query
from manager.traffic.settings import open_store


def wanting_sign_in(server_keys: Set[str]) -> set[str]:
    """Those whose latest answer was a 401, or came to a request with a token."""
    with closing(open_store()) as store, closing(store.reader()) as reader:
        ran = {run.server_key for run in reader.runs()} if store.path.exists() else set()
        return {key for key in server_keys & ran if _wanted(reader, key)}


def _wanted(reader: Reader, server_key: str) -> bool:
    query = Query(server_key=server_key, text="status:401 or status:2xx")
    latest = next(filter(None, reader.matches(query, backwards=True)), None)
    extra = json.loads((reader.extra(latest[-1]) if latest else None) or b"{}")
    sent = {name.lower() for name, _ in extra.get("request_headers", ())}
    return extra.get("status") == 401 or "authorization" in sent
