"""What recorded traffic says about a remote server's need of a sign-in. Blocks on the store."""

import json
from contextlib import closing

from manager.traffic.records import Query
from manager.traffic.settings import open_store


def wanted_sign_in(server_key: str) -> bool:
    """Whether its latest answer was a 401, or came to a request with a token."""
    with closing(open_store()) as store, closing(store.reader()) as reader:
        if not store.path.exists():
            return False
        query = Query(server_key=server_key, text="status:401 or status:2xx")
        latest = next(filter(None, reader.matches(query, backwards=True)), None)
        extra = json.loads((reader.extra(latest[-1]) if latest else None) or b"{}")
    sent = {name.lower() for name, _ in extra.get("request_headers", ())}
    return extra.get("status") == 401 or "authorization" in sent
