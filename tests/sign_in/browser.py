"""A browser whose person agrees to everything. As a program, it takes the address as its argument."""

import sys
from urllib.request import ProxyHandler, build_opener


def visit(url):
    with build_opener(ProxyHandler({})).open(url, timeout=30) as page:
        return page.read()


if __name__ == "__main__":
    visit(sys.argv[1])
