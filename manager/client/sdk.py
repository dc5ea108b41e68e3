"""What the layers above need to know of the SDK before it is loaded."""

import asyncio
import importlib
import sys
from typing import Literal

Era = Literal["auto", "handshake", "stateless"]

_SDK_MODULE = "manager.client.sdk_session"


async def load_sdk() -> None:
    """Imports the SDK on a thread: it takes half a second, in which a server can boot or a window paint."""
    if not hasattr(sys.modules.get(_SDK_MODULE), "SdkSession"):
        await asyncio.to_thread(importlib.import_module, _SDK_MODULE)
