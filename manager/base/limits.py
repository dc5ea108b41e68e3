"""Input past these is refused, quickly and by name."""

MAX_MESSAGE_BYTES = 256_000_000
MAX_CONFIG_BYTES = 64_000_000
MAX_NESTING = 200
MAX_LIST_PAGES = 100_000
