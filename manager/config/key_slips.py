"""The key of an entry that a misspelt one stands for."""

import re
from difflib import get_close_matches
from functools import lru_cache

_KEYS = ("command", "args", "env", "cwd", "envFile", "url", "headers", "type", "disabled")
_OTHER_WORDS = {
    "command": ("cmd", "executable"),
    "args": ("argv", "argument", "arguments", "params"),
    "env": ("envs", "envvars", "envvariables", "enviroment", "environments", "environmentvariables"),
    "cwd": ("workdir", "workingdir", "workingdirectory"),
    "url": ("uri", "baseurl", "endpoint", "serverurl", "httpurl"),
}
_READ = (*_KEYS, "environment", "env_vars", "httpUrl", "serverUrl")
_BY_LETTERS = {key.lower(): key for key in _KEYS} | {
    word: key for key, words in _OTHER_WORDS.items() for word in words
}


@lru_cache(maxsize=256)
def meant_key(key: str) -> str | None:
    """None for a key that is read, is like none that is, or was put aside as `_args` is."""
    if key in _READ or not key.strip()[:1].isalpha():
        return None
    word = re.sub(r"[\s_-]", "", key.lower())
    swapped = [known for known in _BY_LETTERS if sorted(known) == sorted(word)]
    return next(
        (_BY_LETTERS[each] for each in swapped or get_close_matches(word, _BY_LETTERS, 1, 0.85)), None
    )
